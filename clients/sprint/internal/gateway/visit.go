package gateway

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Follow returns the gateway for an agent that has moved to dir. If that is in
// another work tree of the repository, a sprint there is the agent's. With
// none, this one still is, and its boundary holds there too.
func (g *Gateway) Follow(dir string) (*Gateway, error) {
	tree, ok := g.otherWorkTree(dir)
	if !ok {
		return g, nil
	}
	there, err := Open(tree)
	if err != nil {
		return nil, err
	}
	if state, err := there.Store.State(); err != nil || state.Working() {
		return there, err
	}
	return &Gateway{Root: g.Root, Store: g.Store, visited: tree}, nil
}

// otherWorkTree returns the work tree around dir, if it is another of this repository.
func (g *Gateway) otherWorkTree(dir string) (string, bool) {
	if !filepath.IsAbs(dir) {
		return "", false
	}
	tree, repo := clientkit.Locate(dir)
	_, own := clientkit.Locate(g.Root)
	return tree, sameDir(repo, own) && !sameDir(tree, g.Root)
}

func sameDir(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// withoutWorkTrees drops the other work trees that lie in this one, as Claude
// Code's do. Git shows each as a new path.
func (g *Gateway) withoutWorkTrees(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		dir := filepath.Join(g.Root, path)
		tree, ok := g.otherWorkTree(dir)
		return ok && tree == dir
	})
}

// visitedChanges returns the paths that have changed in the visited work tree
// since it branched off. It never had the baseline's uncommitted files.
func (g *Gateway) visitedChanges(ctx context.Context) ([]string, error) {
	if g.visited == "" {
		return nil, nil
	}
	scratch, err := makeScratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	view, err := worktree.Open(ctx, g.visited, scratch, "")
	if err != nil {
		return nil, err
	}
	view.Quick = true
	start, err := view.BranchPoint(ctx, g.Root)
	if err != nil {
		return nil, err
	}
	tree, err := view.Tree(ctx)
	if err != nil {
		return nil, err
	}
	return view.Changed(ctx, start, tree)
}
