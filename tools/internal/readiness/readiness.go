// Package readiness runs the six gates that stand before v1.
package readiness

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/behavior"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/parity"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/purity"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// lastGate stands on all the others.
const lastGate = "cutover"

type gate struct {
	name   string
	checks []checkout.Check
}

var gates = []gate{
	{"evidence", behavior.Evidence},
	{"clients", behavior.Clients},
	{"delivery", behavior.Delivery},
	{"assets", behavior.Assets},
	{"parity", slices.Concat(parity.Checks, purity.Checks)},
	{lastGate, behavior.Cutover},
}

// Names lists the gates, in order.
func Names() []string {
	var names []string
	for _, g := range gates {
		names = append(names, g.name)
	}
	return names
}

// Run checks the working tree against the named gates, or against all six.
// It fails only for a name that is no gate's.
func Run(ctx context.Context, r *repo.Repo, names ...string) ([]check.Result, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no gate %q; the gates are %s", name, strings.Join(Names(), ", "))
		}
	}
	tree, err := checkout.Open(r)
	if err != nil {
		return []check.Result{check.Judge("v1", "all gates", "", nil, err)}, nil
	}
	defer tree.Close()

	if len(names) > 0 && !slices.Contains(names, lastGate) {
		return run(ctx, tree, slices.DeleteFunc(slices.Clone(gates), func(g gate) bool { return !slices.Contains(names, g.name) })), nil
	}
	results := run(ctx, tree, gates)
	return append(results, earlierGates(results)), nil
}

func run(ctx context.Context, tree *checkout.Checkout, gates []gate) []check.Result {
	var pending []func() check.Result
	for _, g := range gates {
		for _, c := range g.checks {
			pending = append(pending, func() check.Result {
				var report checkout.Report
				err := c.Run(ctx, tree, &report)
				return check.Judge(g.name, c.Name, report.Detail, report.Findings, err)
			})
		}
	}
	results := make([]check.Result, len(pending))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i, judge := range pending {
		slots <- struct{}{}
		group.Go(func() {
			results[i] = judge()
			<-slots
		})
	}
	group.Wait()
	return results
}

// earlierGates makes the last gate no better than those before it.
func earlierGates(results []check.Result) check.Result {
	earlier := slices.DeleteFunc(slices.Clone(results), func(r check.Result) bool { return r.Gate == lastGate })
	summary := check.Result{Gate: lastGate, Check: "earlier gates", Status: check.Overall(earlier), Detail: fmt.Sprint(len(earlier), " checks")}
	for _, r := range earlier {
		if r.Status != check.Green {
			summary.Findings = append(summary.Findings, check.Finding{
				Subject: r.Gate + ": " + r.Check, Problem: "is " + string(r.Status), Remedy: "see the findings of that check",
			})
		}
	}
	return summary
}
