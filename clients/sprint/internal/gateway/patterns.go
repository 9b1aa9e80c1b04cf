package gateway

import (
	"context"
	"fmt"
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
			if _, err := path.Match(name, ""); err != nil && (packet.Boundary{name}).CoversAny(files) {
				name = strings.ReplaceAll(name, "[", "[[]") // a real name, which is no pattern
			}
			if excluded {
				name = "!" + name
			}
			if !slices.Contains(patterns, name) {
				patterns = append(patterns, name)
			}
		}
	}
	return patterns, nil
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
