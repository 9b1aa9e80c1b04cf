// Package source loads and builds one copy of the source tree, and writes
// nothing into it.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// A Tree is the working tree, or an export of a commit. It is safe for
// concurrent use.
type Tree struct {
	Root string
	// Scratch is a folder for what is built, which the caller removes.
	Scratch string

	memos sync.Map
}

// Once returns what load gave at the first call with this tree and key.
func Once[T any](t *Tree, key string, load func() (T, error)) (T, error) {
	memo, _ := t.memos.LoadOrStore(key, sync.OnceValues(load))
	return memo.(func() (T, error))()
}

// Path returns the absolute path of a slash-separated path in the tree.
func (t *Tree) Path(name string) string {
	return filepath.Join(t.Root, filepath.FromSlash(name))
}

// env keeps the tree's location out of the build cache's keys, so that a
// baseline is compiled only where it differs from the working tree.
func (t *Tree) env() []string {
	return append(os.Environ(), "GOWORK="+t.Path("go.work"), "GOFLAGS=-trimpath -buildvcs=false", "CGO_ENABLED=0", "GOOS=", "GOARCH=")
}

// Go returns a go command that runs in a module's folder.
func (t *Tree) Go(ctx context.Context, module string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = t.Path(module), t.env()
	return cmd
}

// Packages type-checks a module, without its tests.
func (t *Tree) Packages(ctx context.Context, module string) ([]*packages.Package, error) {
	return Once(t, "packages "+module, func() ([]*packages.Package, error) {
		loaded, err := packages.Load(&packages.Config{
			Context: ctx, Dir: t.Path(module), Env: t.env(),
			Mode: packages.LoadSyntax | packages.NeedModule | packages.NeedEmbedFiles,
		}, "./...")
		if err != nil {
			return nil, err
		}
		for pkg := range packages.Postorder(loaded) {
			if len(pkg.Errors) > 0 {
				return nil, fmt.Errorf("%s does not build: %w", pkg.PkgPath, pkg.Errors[0])
			}
		}
		if len(loaded) == 0 {
			return nil, errors.New(module + " has no Go package")
		}
		return loaded, nil
	})
}

// Public reports whether another module can import the package.
func Public(pkg *packages.Package) bool {
	return pkg.Name != "main" && !internal(pkg)
}

// Program reports whether the package is a command for users.
func Program(pkg *packages.Package) bool {
	return pkg.Name == "main" && !internal(pkg)
}

func internal(pkg *packages.Package) bool {
	return slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal")
}

// Build links a main package of the module as the file out. The overlay maps
// absolute paths to files that the build sees in place of the tree's.
func (t *Tree) Build(ctx context.Context, module, pkg, out string, overlay map[string][]byte) error {
	dir, err := os.MkdirTemp(t.Scratch, "overlay")
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for path, text := range overlay {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace)))
		if err := os.WriteFile(replace[path], text, 0o600); err != nil {
			return err
		}
	}
	index, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // strings always encode
	indexPath := filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(indexPath, index, 0o600); err != nil {
		return err
	}
	_, err = repo.Output(t.Go(ctx, module, "build", "-ldflags=-s -w", "-overlay", indexPath, "-o", out, pkg))
	return err
}
