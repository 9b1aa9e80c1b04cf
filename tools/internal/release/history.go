package release

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	tagged  map[string]string // commits, by tag name
	listed  map[string]string
	sums    map[string][]string // go.sum lines, by tag name
}

// ReadHistory reads the working tree's releases, and finds their commits.
func ReadHistory(ctx context.Context, r *repo.Repo) (*History, error) {
	h := &History{repo: r, tagged: map[string]string{}, listed: map[string]string{}, sums: map[string][]string{}}
	var err error
	if h.File, err = ReadFile(r.Root); err != nil {
		return nil, err
	}
	if h.head, err = r.Resolve(ctx, "HEAD"); err != nil {
		return nil, err
	}
	if h.shallow, err = r.Shallow(ctx); err != nil {
		return nil, err
	}
	for module := range h.Releases {
		for _, release := range h.Of(module) {
			h.tagged[release.Tag()], _ = r.Resolve(ctx, "refs/tags/"+release.Tag()) // empty if there is no such tag
		}
	}
	return h, h.readListings(ctx, r)
}

func (h *History) readListings(ctx context.Context, r *repo.Repo) error {
	commits, err := r.Revisions(ctx, FileName)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		text, err := r.Show(ctx, commit, FileName)
		if err != nil {
			return err
		}
		file, err := parseFile([]byte(text))
		if err != nil {
			continue // a commit that spoiled the file listed nothing
		}
		for module, versions := range file.Releases {
			for _, version := range versions {
				if tag := module + "/" + version; h.listed[tag] == "" {
					h.listed[tag] = commit
				}
			}
		}
	}
	return nil
}

// Of returns a module's releases, oldest first.
func (h *History) Of(module string) []Release {
	var releases []Release
	for _, version := range h.Releases[module] {
		releases = append(releases, h.Release(module, version))
	}
	return releases
}

// Release returns one version of a module.
func (h *History) Release(module, version string) Release {
	r := Release{Module: module, Version: version}
	r.Tagged, r.Listed = h.tagged[r.Tag()], h.listed[r.Tag()]
	return r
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
	for _, r := range slices.Backward(h.Of(module)) {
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
	for _, tag := range slices.Sorted(maps.Keys(h.listed)) {
		version, ok := strings.CutPrefix(tag, module+"/")
		if ok && checkVersion(version) == nil && !slices.Contains(h.Releases[module], version) {
			dropped = append(dropped, version)
		}
	}
	return dropped
}

// Modules lists every module that was ever given a release.
func (h *History) Modules() []string {
	modules := slices.Collect(maps.Keys(h.Releases))
	for tag := range h.listed {
		modules = append(modules, tag[:strings.LastIndex(tag, "/")])
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}
