package gateway

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// Waits is the detail of a predicate that a hook had no time for.
const Waits = "too slow for a hook, so it waits for `lifeloop-sprint finish`"

// Moved reports whether the work tree has changed since the latest check.
func (g *Gateway) Moved(ctx context.Context, state machine.State) (bool, error) {
	observer := &observer{gateway: g, state: state}
	defer observer.close()
	tree, err := observer.tree(ctx)
	return tree != cmp.Or(state.Checking.Tree, state.Baseline), err
}

// check runs the predicates on the work as it stands, and keeps its diff.
func (o *observer) check(ctx context.Context, op *machine.Op) error {
	op.Dispatch = o.state.Outbox.ID
	if err := o.state.RequireCurrent(op); err != nil {
		return err
	}
	if within := o.request.Within; within > 0 {
		o.deadline = time.Now().Add(within)
	}
	disturbed, err := o.runAndWatch(ctx, op)
	if err != nil {
		return err
	}
	// A formatter holds still the second time. What changes again is a log or the like.
	if first := disturbed; len(first) > 0 && len(op.Run.With(machine.Fail)) == 0 {
		if disturbed, err = o.runAndWatch(ctx, op); err != nil {
			return err
		}
		if err := o.noteRewritten(ctx, op, common(first, disturbed)); err != nil {
			return err
		}
	}
	op.Run.Disturbed = machine.Abridge(o.gateway.work(o.state, disturbed))
	if err := o.capture(ctx, op); err != nil {
		return err
	}
	return o.judgeDiff(ctx, o.state.Frozen.Packet, op.Tree, op.Run.Results)
}

// runAndWatch runs the commands and notes what they make. It returns the other
// paths that changed meanwhile.
func (o *observer) runAndWatch(ctx context.Context, op *machine.Op) ([]string, error) {
	before, err := o.tree(ctx)
	if err != nil {
		return nil, err
	}
	if err := o.runCommands(ctx, op, o.state.Frozen.Packet, ""); err != nil {
		return nil, err
	}
	after, changed, err := o.changes(ctx, before)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	made, err := o.view.Added(ctx, before, after)
	if err != nil {
		return nil, err
	}
	// A file of the baseline that was deleted and made again is no by-product.
	sinceBaseline, err := o.view.Added(ctx, o.state.Baseline, after)
	if err != nil {
		return nil, err
	}
	o.noteGenerated(op, common(made, sinceBaseline))
	return o.gateway.work(o.state, changed), nil
}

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
		// These appear when the agent runs the tests, or a person opens a folder.
		caches := packet.Boundary{"**/__pycache__", "**/.DS_Store"}
		generated := setOf(state.Checking.Generated)
		paths = slices.DeleteFunc(paths, func(name string) bool { return generated.holds(name) || caches.Covers(name) })
	}
	return g.withoutWorkTrees(paths)
}

// judgeDiff gives each predicate on the diff its result. The evidence is the
// paths that it judged.
func (o *observer) judgeDiff(ctx context.Context, p *packet.Packet, tree string, results []machine.Result) error {
	changed, err := o.view.Changed(ctx, o.state.Baseline, tree)
	if err != nil {
		return err
	}
	changed = o.gateway.work(o.state, changed)
	evidence, err := o.keep(fmt.Appendf(nil, "Changed from tree %s to %s: %q\n", o.state.Baseline, tree, changed))
	if err != nil {
		return err
	}
	for i, predicate := range p.Predicates {
		if predicate.Diff != "" {
			results[i].Verdict, results[i].Detail = judgePaths(predicate.Diff, o.state.Frozen, changed)
			results[i].Evidence = evidence
		}
	}
	return nil
}

func judgePaths(rule packet.DiffRule, frozen machine.Frozen, changed []string) (machine.Verdict, string) {
	var breaches []string
	var where string
	switch rule {
	case packet.NotEmpty:
		if len(changed) == 0 {
			return machine.Fail, "the diff is empty"
		}
		return machine.Pass, fmt.Sprintf("paths changed: %d", len(changed))
	case packet.KeepsProtected:
		where = "in the protected paths"
		breaches = slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !frozen.Packet.Protect.Covers(name) })
	case packet.KeepsBoundary:
		where, breaches = "outside the write boundary", frozen.Outside(changed)
	}
	if len(breaches) > 0 {
		return machine.Fail, fmt.Sprintf("changed %s: %s", where, strings.Join(machine.Abridge(breaches), ", "))
	}
	return machine.Pass, "no change " + where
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
