// Package checkout is the working tree as the v1 gates see it: its files, its
// packages and its programs. Each is loaded once, and only if a check asks.
package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

// A Checkout is safe for concurrent use.
type Checkout struct {
	*source.Tree
	Repo *repo.Repo
}

// Open returns the working tree of r. The caller must call Close.
func Open(r *repo.Repo) (*Checkout, error) {
	scratch, err := os.MkdirTemp("", "lifeloop-gate")
	return &Checkout{&source.Tree{Root: r.Root, Scratch: scratch}, r}, err
}

// Close removes what was built.
func (c *Checkout) Close() error { return os.RemoveAll(c.Scratch) }

// A File is a slash-separated path in the tree, and its text with no byte order
// mark and plain line ends.
type File struct{ Name, Text string }

// IsTest reports whether only tests use the file.
func (f File) IsTest() bool {
	return strings.HasSuffix(f.Name, "_test.go") || path.Ext(f.Name) == ".txtar" || strings.Contains(f.Name, "/testdata/")
}

// Under reports whether the file is in one of the folders.
func (f File) Under(folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(f.Name, folder+"/") })
}

// Place returns an offset in the text as FILE:LINE.
func (f File) Place(offset int) string {
	return fmt.Sprintf("%s:%d", f.Name, 1+strings.Count(f.Text[:offset], "\n"))
}

// Files returns the files that git tracks or would add, and that wanted accepts.
func (c *Checkout) Files(ctx context.Context, wanted func(File) bool) ([]File, error) {
	all, err := source.Once(c.Tree, "files", func() ([]File, error) {
		names, err := repo.Output(exec.CommandContext(ctx, "git", "-C", c.Root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
		var files []File
		for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(names, "\x00"))) {
			if info, err := os.Stat(c.Path(name)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
				continue
			}
			data, readErr := os.ReadFile(c.Path(name))
			text, decodeErr := unicode.UTF8BOM.NewDecoder().Bytes(data)
			err = cmp.Or(err, readErr, decodeErr)
			files = append(files, File{name, strings.ReplaceAll(string(text), "\r\n", "\n")})
		}
		return files, err
	})
	return slices.DeleteFunc(slices.Clone(all), func(f File) bool { return !wanted(f) }), err
}

// Modules returns the modules that are released.
func (c *Checkout) Modules() ([]*release.Module, error) {
	workspace, err := release.ReadWorkspace(c.Root)
	if err != nil {
		return nil, err
	}
	return workspace.Modules(), nil
}

// Released returns the packages of the modules that are released.
func (c *Checkout) Released(ctx context.Context) ([]*packages.Package, error) {
	modules, err := c.Modules()
	var all []*packages.Package
	for _, module := range modules {
		loaded, err := c.Packages(ctx, module.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, loaded...)
	}
	return all, err
}

// Programs builds lifeloop and the clients, and returns their folders and their
// commands.
func (c *Checkout) Programs(ctx context.Context) (dirs []string, commands []describe.Command, err error) {
	modules, err := c.Modules()
	for _, module := range modules {
		dir, more, err := surface.Programs(ctx, c.Tree, module.Name)
		if err != nil {
			return nil, nil, err
		}
		dirs, commands = append(dirs, dir), append(commands, more...)
	}
	return dirs, commands, err
}
