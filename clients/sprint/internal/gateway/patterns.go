package gateway

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// Files returns the files of the work tree that git sees.
func (g *Gateway) Files(ctx context.Context) ([]string, error) {
	observer := &observer{gateway: g}
	defer observer.close()
	tree, err := observer.tree(ctx)
	if err != nil {
		return nil, err
	}
	return observer.view.Files(ctx, tree)
}

// Patterns turns paths and globs that a person typed in dir into patterns from
// the root. One that finds nothing from dir, and finds files from the root, is
// taken from there.
func (g *Gateway) Patterns(dir string, typed, files []string) (packet.Boundary, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var patterns packet.Boundary
	for _, text := range typed {
		pattern, excluded := strings.CutPrefix(text, "!")
		if strings.TrimSpace(pattern) == "" {
			return nil, fmt.Errorf("%q names no path", text)
		}
		if err := slip(text, files, dir, g.Root); err != nil {
			return nil, err
		}
		if strings.ContainsAny(pattern, "*?") && !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern // as in .gitignore
		}
		names := g.namesFrom(dir, pattern)
		if len(names) == 0 {
			return nil, fmt.Errorf("%q is outside the work tree %s", text, g.Root)
		}
		_, err := os.Lstat(filepath.Join(dir, pattern))
		if fromRoot := g.namesFrom(g.Root, pattern); err != nil && !names.CoversAny(files) && fromRoot.CoversAny(files) {
			names = fromRoot
		}
		for _, name := range names {
			if excluded {
				name = "!" + name
			}
			if !slices.Contains(patterns, name) {
				patterns = append(patterns, name)
			}
		}
	}
	return patterns.Literal(files), patterns.CheckRoom()
}

// written checks the patterns of a packet's file against the work tree.
func (g *Gateway) written(ctx context.Context, patterns packet.Boundary) (packet.Boundary, error) {
	odd := func(pattern string) bool { return packet.Slip(pattern) != nil || strings.Contains(pattern, "[") }
	if !slices.ContainsFunc(patterns, odd) {
		return patterns, patterns.CheckRoom()
	}
	files, err := g.Files(ctx)
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		if err := slip(pattern, files, g.Root); err != nil {
			return nil, err
		}
	}
	return patterns.Literal(files), patterns.CheckRoom()
}

// slip lets an odd pattern pass if it finds something in one of the folders, or is
// a glob that matches one of the files at any depth.
func slip(pattern string, files []string, dirs ...string) error {
	err := packet.Slip(pattern)
	if err == nil {
		return nil
	}
	name := path.Clean(strings.TrimPrefix(pattern, "!"))
	if strings.ContainsAny(name, "*?") && (packet.Boundary{"**/" + name}).CoversAny(files) {
		return nil
	}
	for _, dir := range dirs {
		found, _ := fs.Glob(os.DirFS(dir), name) // a bad pattern finds nothing
		if _, missing := os.Lstat(name); len(found) > 0 || filepath.IsAbs(name) && missing == nil {
			return nil
		}
	}
	return err
}

// namesFrom gives a symbolic link both its own name and its target's.
func (g *Gateway) namesFrom(dir, pattern string) packet.Boundary {
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(resolve(dir), pattern)
	}
	var names packet.Boundary
	for _, place := range reached(filepath.Clean(pattern)) {
		if name, inside := nameIn(g.Root, place); inside {
			names = append(names, name)
		}
	}
	return names
}
