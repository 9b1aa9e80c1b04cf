package clientkit

import (
	"os"
	"path/filepath"
	"strings"
)

// Locate returns the git work tree that encloses dir, and its main checkout.
// The two differ only in a linked worktree; that of a bare repository has the
// repository itself as repoDir. Outside git, both are dir, made absolute.
func Locate(dir string) (projectDir, repoDir string) {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	for tree := dir; ; tree = filepath.Dir(tree) {
		if info, err := os.Stat(filepath.Join(tree, ".git")); err == nil {
			if info.Mode().IsRegular() {
				return tree, mainCheckout(tree)
			}
			return tree, tree
		}
		if filepath.Dir(tree) == tree {
			return dir, dir
		}
	}
}

// mainCheckout follows the .git file of a work tree. A submodule has such a
// file too, but no commondir.
func mainCheckout(tree string) string {
	gitDir, ok := readPath(tree, ".git", "gitdir: ")
	if !ok {
		return tree
	}
	common, ok := readPath(gitDir, "commondir", "")
	if !ok {
		return tree
	}
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return common
}

// readPath reads a file in dir that holds a prefix and a path from dir.
func readPath(dir, name, prefix string) (string, bool) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	path, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if err != nil || !ok {
		return "", false
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), true
	}
	return filepath.Join(dir, path), true
}
