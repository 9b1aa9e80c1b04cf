package gateway

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

// Forbids says why the packet does not let a file be edited, or "" if it does.
// It runs no git. A file outside the repository is no concern of the sprint's.
func (g *Gateway) Forbids(frozen machine.Frozen, file string) string {
	p := frozen.Packet
	for _, place := range reached(file) {
		root := g.Root
		if tree, ok := g.otherWorkTree(filepath.Dir(place)); ok {
			root = tree
		}
		switch name, inside := nameIn(root, place); {
		case !inside:
		case p.Protect.Covers(name):
			return fmt.Sprintf("%.300q is protected (%.1000s)", name, p.Protect)
		case len(frozen.Outside([]string{name})) > 0:
			return fmt.Sprintf("%.300q is outside the write boundary (%.1000s)", name, p.WriteBoundary)
		}
	}
	return ""
}

// reached returns what an edit of a file may change: the file itself and, if it
// is a symbolic link, each that it leads to. None need exist.
func reached(file string) []string {
	const mostLinks = 40
	var places []string
	for range mostLinks {
		dir, name := filepath.Split(file)
		dir = resolve(dir)
		file = filepath.Join(dir, name)
		places = append(places, file)
		target, err := os.Readlink(file)
		if err != nil {
			break
		}
		if file = target; !filepath.IsAbs(target) {
			file = dir + string(filepath.Separator) + target // Join would take ".." before the links
		}
	}
	return places
}

// resolve follows the symbolic links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if dir == "" || name == "" {
		return path
	}
	return filepath.Join(resolve(dir), name)
}

// nameIn returns a resolved path as git names it in the work tree at root.
func nameIn(root, path string) (name string, inside bool) {
	name, err := filepath.Rel(resolve(root), path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}
