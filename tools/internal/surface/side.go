package surface

import (
	"cmp"
	"context"
	_ "embed" // for the source that is built into each program
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

const cobraPath = "github.com/spf13/cobra"

//go:embed describe/describe.go
var describeSource []byte

// A Side is one module in one tree, type-checked and with its programs built.
type Side struct {
	tree     *source.Tree
	module   string
	packages []*packages.Package
	// public holds the importable packages by folder, and root is the one at the top.
	public map[string]*types.Package
	root   *types.Package
	// Dir holds the programs, and Commands the cobra tree of each.
	Dir      string
	Commands []describe.Command
}

// Load builds a module's programs, or only those named.
func Load(ctx context.Context, t *source.Tree, module string, only ...string) (*Side, error) {
	return source.Once(t, fmt.Sprint("side ", module, only), func() (*Side, error) {
		s := &Side{tree: t, module: module, public: map[string]*types.Package{}}
		var err error
		if s.packages, err = t.Packages(ctx, module); err != nil {
			return nil, err
		}
		if s.Dir, err = os.MkdirTemp(t.Scratch, "bin"); err != nil {
			return nil, err
		}
		for _, pkg := range s.packages {
			if source.Public(pkg) {
				s.public[module+strings.TrimPrefix(pkg.PkgPath, pkg.Module.Path)] = pkg.Types
			} else if source.Program(pkg) && (len(only) == 0 || slices.Contains(only, path.Base(pkg.PkgPath))) {
				err = errors.Join(err, s.addProgram(ctx, pkg))
			}
		}
		s.root = cmp.Or(s.public[module], types.NewPackage(module, module))
		return s, err
	})
}

func (s *Side) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(s.Dir, name)
}

// command returns the command at a path, or nil.
func (s *Side) command(path string) *describe.Command {
	if i := slices.IndexFunc(s.Commands, func(c describe.Command) bool { return c.Path == path }); i >= 0 {
		return &s.Commands[i]
	}
	return nil
}

// addProgram builds a main package, and has it describe its commands.
func (s *Side) addProgram(ctx context.Context, pkg *packages.Package) error {
	name := path.Base(pkg.PkgPath)
	overlay, err := describeOverlay(s.packages)
	if err != nil {
		return err
	}
	if err := s.tree.Build(ctx, s.module, pkg.PkgPath, s.program(name), overlay); err != nil {
		return err
	}
	box := s.newBox(ctx)
	box.Env = append(box.Env, describe.Variable+"=1")
	var commands []describe.Command
	if json.Unmarshal([]byte(box.run(ctx, nil, name).Stdout), &commands) != nil || len(commands) == 0 {
		return cmp.Or(box.err, fmt.Errorf("%s does not execute a cobra command when it is run with no arguments", name))
	}
	for _, c := range commands {
		c.Path = name + strings.TrimPrefix(c.Path, commands[0].Path)
		s.Commands = append(s.Commands, c)
	}
	return nil
}

// describeOverlay turns each root.Execute() into describe.Root(root).Execute().
// Nothing else of a program differs from what its users get.
func describeOverlay(loaded []*packages.Package) (map[string][]byte, error) {
	const folder = "internal/gatedescribe"
	module := loaded[0].Module
	overlay := map[string][]byte{filepath.Join(module.Dir, folder, "describe.go"): describeSource}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			var roots []ast.Expr
			for selector := range inspector.All[*ast.SelectorExpr](inspector.New([]*ast.File{file})) {
				method, ok := pkg.TypesInfo.Uses[selector.Sel].(*types.Func)
				if ok && strings.HasPrefix(method.FullName(), "(*"+cobraPath+".Command).Execute") {
					roots = append(roots, selector.X)
				}
			}
			if len(roots) == 0 {
				continue
			}
			positions := pkg.Fset.File(file.Pos())
			text, err := os.ReadFile(positions.Name())
			if err != nil {
				return nil, err
			}
			for _, root := range slices.Backward(roots) {
				text = slices.Insert(text, positions.Offset(root.End()), ')')
				text = slices.Insert(text, positions.Offset(root.Pos()), []byte("gatedescribe.Root(")...)
			}
			overlay[positions.Name()] = slices.Insert(text, positions.Offset(file.Name.End()),
				fmt.Appendf(nil, "; import gatedescribe %q", module.Path+"/"+folder)...)
		}
	}
	return overlay, nil
}
