package gateway

import (
	"cmp"
	"context"
	"slices"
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
	found, work, err := o.changes(ctx, o.state.Baseline)
	if err != nil {
		return err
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
	if err := o.judgeDiff(ctx, o.state.Frozen.Packet, op.Tree, op.Run.Results); err != nil {
		return err
	}
	if i := o.notEmpty(); i >= 0 && op.Run.Results[i].Verdict == machine.Pass && o.idle(found, work) {
		op.Run.Results[i].Verdict, op.Run.Results[i].Detail = machine.Fail, "the diff is empty, but for what the checks changed"
	}
	o.doubtRemade(op)
	return nil
}

// idle reports whether only the checks have changed the work tree, as by
// updating a lock file. It takes the tree and the changes from before their run.
func (o *observer) idle(tree string, changed []string) bool {
	last := o.state.Checking
	return len(o.gateway.work(o.state, changed)) == 0 || tree == last.Tree && last.Run.Results[o.notEmpty()].Verdict == machine.Fail
}

// notEmpty returns the index of the predicate that the diff is not empty, or -1.
func (o *observer) notEmpty() int {
	return slices.IndexFunc(o.state.Frozen.Packet.Predicates, func(p packet.Predicate) bool { return p.Diff == packet.NotEmpty })
}

// runAndWatch runs the commands and notes what they make. It returns the other
// paths that changed meanwhile.
func (o *observer) runAndWatch(ctx context.Context, op *machine.Op) ([]string, error) {
	before, err := o.tree(ctx)
	if err != nil {
		return nil, err
	}
	stamps, err := o.stamp(ctx, before)
	if err != nil {
		return nil, err
	}
	if err := o.runCommands(ctx, op, o.state.Frozen.Packet, ""); err != nil {
		return nil, err
	}
	after, changed, err := o.changes(ctx, before)
	if err != nil {
		return nil, err
	}
	o.noteRemade(op, stamps.remade(changed))
	if len(changed) == 0 {
		return nil, nil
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
	o.noteGenerated(op, withoutSmallFolders(common(made, sinceBaseline)))
	return o.gateway.work(o.state, changed), nil
}
