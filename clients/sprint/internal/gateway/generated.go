package gateway

import (
	"context"
	"path"
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// noteRewritten takes files that each run rewrites as generated, unless git
// tracks them or the sprint began with them protected.
func (o *observer) noteRewritten(ctx context.Context, op *machine.Op, paths []string) error {
	baseline, err := o.view.Files(ctx, o.state.Baseline)
	if err != nil {
		return err
	}
	protected := slices.DeleteFunc(baseline, func(name string) bool { return !o.state.Frozen.Packet.Protect.Covers(name) })
	kept := setOf(slices.Concat(protected, o.view.Tracked()))
	o.noteGenerated(op, slices.DeleteFunc(paths, func(name string) bool { return kept[name] }))
	return nil
}

// noteGenerated takes paths in which each folder comes before what it holds.
func (o *observer) noteGenerated(op *machine.Op, paths []string) {
	known := setOf(o.state.Checking.Generated)
	for _, name := range paths {
		if !known.holds(name) {
			known[name] = true
			op.Generated = append(op.Generated, name)
			o.state.Checking.Generated = append(o.state.Checking.Generated, name)
		}
	}
}

// work returns the paths that count as someone's doing.
func (g *Gateway) work(state machine.State, paths []string) []string {
	paths = slices.Clone(paths)
	if state.Frozen.Packet.Short() {
		// These appear when the agent runs the tests its own way, or a person opens a folder.
		caches := packet.Boundary{"**/__pycache__", "**/.pytest_cache", "**/.mypy_cache", "**/.ruff_cache", "**/.hypothesis", "**/.DS_Store"}
		// So do these, but a protected one may be a fixture or a figure to beat.
		output := packet.Boundary{
			"**/.tox", "**/.nox", "**/.coverage", "**/.nyc_output", "**/.eslintcache", "**/*.tsbuildinfo", "htmlcov", "coverage.out", "coverage.xml",
		}
		generated, protected := setOf(state.Checking.Generated), state.Frozen.Packet.Protect
		paths = slices.DeleteFunc(paths, func(name string) bool {
			return generated.holds(name) || caches.Covers(name) || output.Covers(name) && !protected.Covers(name)
		})
	}
	return g.withoutWorkTrees(paths)
}

// withoutSmallFolders leaves a new folder's files to stand for it, so that what
// someone adds there later is judged. A large one, such as a package cache,
// stands for its files, which would swell the state that each hook reads.
func withoutSmallFolders(paths []string) []string {
	const large = 100
	beneath := map[string]int{}
	for _, name := range paths {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			beneath[dir]++
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool { return beneath[name] > 0 && beneath[name] < large })
}

type pathSet map[string]bool

func setOf(paths []string) pathSet {
	set := make(pathSet, len(paths))
	for _, name := range paths {
		set[name] = true
	}
	return set
}

// holds reports whether the set has a path, or a folder above it.
func (s pathSet) holds(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if s[name] {
			return true
		}
	}
	return false
}

// common returns the paths of a that b has too.
func common(a, b []string) []string {
	inB := setOf(b)
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !inB[name] })
}
