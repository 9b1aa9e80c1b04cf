package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// A Release is one version of one module, and where git has it.
type Release struct {
	Module, Version string
	// Tagged is the commit of its tag, if this clone has the tag.
	Tagged string
	// Listed is the commit that first listed it, or "" before that is made.
	Listed string
}

// Tag returns the name of the release's tag.
func (r Release) Tag() string { return r.Module + "/" + r.Version }

// A History is the releases file together with what git knows of it. It keeps
// no hashes of its own, since a rebase would lose them.
type History struct {
	*File
	repo    *repo.Repo
	head    string
	shallow bool
	// commits holds each release that a commit or the working tree lists, by its tag.
	commits map[string]Release
	sums    sync.Map // go.sum lines, by tag
}

// ReadHistory reads the working tree's releases, and finds their commits.
func ReadHistory(ctx context.Context, r *repo.Repo) (*History, error) {
	file, fileErr := ReadFile(r.Root)
	head, headErr := r.Resolve(ctx, "HEAD")
	shallow, shallowErr := r.Shallow(ctx)
	revisions, err := r.Revisions(ctx, FileName)
	if err := cmp.Or(fileErr, headErr, shallowErr, err); err != nil {
		return nil, err
	}
	h := &History{File: file, repo: r, head: head, shallow: shallow, commits: map[string]Release{}}
	for _, commit := range revisions {
		text, err := r.Show(ctx, commit, FileName)
		if err != nil {
			return nil, err
		}
		if listing, err := parseFile([]byte(text)); err == nil { // a commit that spoiled the file listed nothing
			h.add(ctx, listing, commit)
		}
	}
	h.add(ctx, file, "")
	return h, nil
}

// add records the releases that a commit is the first to list.
func (h *History) add(ctx context.Context, listing *File, commit string) {
	for module, versions := range listing.Releases {
		for _, version := range versions {
			if r := h.Release(module, version); r.Listed == "" {
				r.Listed = commit
				r.Tagged, _ = h.repo.Resolve(ctx, "refs/tags/"+r.Tag()) // empty if there is no such tag
				h.commits[r.Tag()] = r
			}
		}
	}
}

// Release returns one version of a module.
func (h *History) Release(module, version string) Release {
	r := Release{Module: module, Version: version}
	return cmp.Or(h.commits[r.Tag()], r)
}

// Baseline returns the commit that stands for a release: its tag, else the
// commit that first listed it, else "" while the listing is uncommitted.
func (h *History) Baseline(r Release) (string, error) {
	switch {
	case r.Tagged != "":
		return r.Tagged, nil
	case h.shallow && r.Listed != "":
		return "", fmt.Errorf("%s has no tag, and a shallow clone cannot tell which commit first listed it; run git fetch --unshallow", r.Tag())
	}
	return r.Listed, nil
}

// Promised returns the releases to compare the working tree with, newest
// first. A release may have been listed together with a break, so they go back
// to one that was tagged, and so verified, before HEAD.
func (h *History) Promised(module string) []Release {
	var promised []Release
	for _, version := range slices.Backward(h.Releases[module]) {
		r := h.Release(module, version)
		if r.Tagged == "" && r.Listed == "" {
			continue
		}
		promised = append(promised, r)
		if r.Tagged != "" && r.Tagged != h.head {
			break
		}
	}
	return promised
}

// Dropped returns the versions of a module that a commit has listed and the
// working tree does not.
func (h *History) Dropped(module string) []string {
	var dropped []string
	for _, r := range h.commits {
		if r.Module == module && !slices.Contains(h.Releases[module], r.Version) {
			dropped = append(dropped, r.Version)
		}
	}
	semver.Sort(dropped)
	return dropped
}

// Modules lists every module that was ever given a release.
func (h *History) Modules() []string {
	var modules []string
	for _, r := range h.commits {
		modules = append(modules, r.Module)
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}
