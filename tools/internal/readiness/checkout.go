package readiness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface"
)

// A checkout is the working tree as the checks of parity see it.
type checkout struct {
	root  string
	files []file
	pages []*page
	// modules are those that are released, and packages are theirs.
	modules      []*release.Module
	packages     []*packages.Package
	vocabularies []vocabulary
	commands     grammar
	// help maps each command of the reference to its help.
	help map[string]string
}

func load(ctx context.Context, r *repo.Repo) (*checkout, error) {
	workspace, err := release.ReadWorkspace(r.Root)
	if err != nil {
		return nil, err
	}
	c := &checkout{root: r.Root, modules: workspace.Modules(), help: map[string]string{}}
	if err := errors.Join(c.readFiles(ctx), c.build(ctx)); err != nil {
		return nil, err
	}
	for _, f := range c.files {
		if path.Ext(f.name) == ".md" && !f.isTest() {
			c.pages = append(c.pages, parsePage(f))
		}
	}
	c.vocabularies = vocabulariesOf(c.packages)
	return c, nil
}

// readFiles reads what git tracks or would add, but for the records of past
// releases, which speak of the code as it was.
func (c *checkout) readFiles(ctx context.Context) error {
	names, err := repo.Output(exec.CommandContext(ctx, "git", "-C", c.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(names, "\x00"))) {
		f := file{name: name}
		if info, err := os.Stat(c.root + "/" + name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if !f.under("releases", "verdicts") {
			data, readErr := os.ReadFile(c.root + "/" + name)
			f.text, err = plain(string(data)), errors.Join(err, readErr)
		}
		c.files = append(c.files, f)
	}
	return err
}

// build type-checks the released modules, and asks each program for its commands.
func (c *checkout) build(ctx context.Context) error {
	temp, err := os.MkdirTemp("", "lifeloop-gate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	tree := &source.Tree{Root: c.root, Scratch: temp}
	for _, module := range c.modules {
		if err := c.addPrograms(ctx, tree, module.Name); err != nil {
			return err
		}
		loaded, _ := tree.Packages(ctx, module.Name) // building has loaded them
		c.packages = append(c.packages, loaded...)
	}
	return c.addPrograms(ctx, tree, "tools", "gate")
}

func (c *checkout) addPrograms(ctx context.Context, tree *source.Tree, module string, only ...string) error {
	side, err := surface.Load(ctx, tree, module, only...)
	if err != nil {
		return err
	}
	c.commands = append(c.commands, side.Commands...)
	space, err := scratch.New(ctx, tree.Scratch, side.Dir)
	for _, command := range side.Commands {
		words := strings.Fields(command.Path + " --help")
		// The help of a group only lists its commands, and that of completion is cobra's.
		isProgram := words[0] == command.Path
		if err == nil && !command.Hidden && words[1] != "completion" && (isProgram || !c.commands.isGroup(command)) {
			c.help[command.Path], err = space.Run(ctx, "", words[0], words[1:]...)
		}
	}
	return err
}

func (c *checkout) filesThat(wanted func(file) bool) []file {
	return slices.DeleteFunc(slices.Clone(c.files), func(f file) bool { return !wanted(f) })
}

// A file is a slash-separated path in the tree, and its [plain] text.
type file struct{ name, text string }

// plain returns a text with no byte order mark, and with plain line ends.
func plain(text string) string {
	text, _ = unicode.UTF8BOM.NewDecoder().String(text) // it replaces what it cannot decode
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func (f file) isTest() bool {
	return strings.HasSuffix(f.name, "_test.go") || path.Ext(f.name) == ".txtar" || strings.Contains(f.name, "/testdata/")
}

func (f file) under(folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(f.name, folder+"/") })
}

// place returns an offset in the text as FILE:LINE.
func (f file) place(offset int) string {
	return fmt.Sprintf("%s:%d", f.name, 1+strings.Count(f.text[:offset], "\n"))
}
