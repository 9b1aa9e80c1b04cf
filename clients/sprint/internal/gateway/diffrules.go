package gateway

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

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
		return machine.Pass, "the diff has " + listPaths(changed)
	case packet.KeepsProtected:
		where = "in the protected paths"
		breaches = slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !frozen.Packet.Protect.Covers(name) })
	case packet.KeepsBoundary:
		where, breaches = "outside the write boundary", frozen.Outside(changed)
	}
	if len(breaches) > 0 {
		return machine.Fail, fmt.Sprintf("changed %s: %s", where, listPaths(breaches))
	}
	return machine.Pass, "no change " + where
}

func listPaths(paths []string) string {
	return clientkit.PrintableLine(strings.Join(machine.Abridge(paths), ", "))
}
