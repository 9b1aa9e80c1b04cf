package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/freeze"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
)

// A plan is what plan and bump print.
type plan struct {
	Steps []release.Step `json:"steps"`
	// Blockers are the checks that are red or inconclusive.
	Blockers []check.Result `json:"blockers,omitempty"`
	// Edited lists the files that a bump changed.
	Edited []string `json:"edited,omitempty"`

	changes map[string][]string
}

func newPlanCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "plan",
		Short:   "Say which bump each module needs, and why",
		Example: "  gate plan",
		Args:    cobra.NoArgs,
		RunE: app.withGate(func(ctx context.Context, gate *freeze.Gate, _ []string) error {
			p, err := makePlan(ctx, gate, nil)
			if err != nil {
				return err
			}
			return app.printPlan(p)
		}),
	}
}

func makePlan(ctx context.Context, gate *freeze.Gate, chosen map[string]string) (plan, error) {
	for _, module := range gate.History.Modules() {
		if r := gate.History.Release(module, gate.History.Latest(module)); r.Version != "" && r.Listed == "" {
			return plan{}, fmt.Errorf("%s is listed in %s and not committed; commit or undo that bump first", r.Tag(), release.FileName)
		}
	}
	outcome, err := gate.Run(ctx, freeze.Options{Bumping: true})
	if err != nil {
		return plan{}, err
	}
	steps, err := gate.Workspace.Plan(gate.History.File, outcome.Needs, outcome.Behind, chosen)
	return plan{Steps: steps, Blockers: blockers(outcome.Results), changes: outcome.Changes}, err
}

func blockers(results []check.Result) []check.Result {
	return slices.DeleteFunc(results, func(r check.Result) bool { return r.Status.Passes() })
}

// printPlan prints the plan, and returns the exit code of its blockers.
func (a *app) printPlan(p plan) error {
	status := check.Green
	if len(p.Blockers) > 0 {
		status = check.Overall(p.Blockers)
	}
	return a.print(p, status, func() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "MODULE\tNOW\tBUMP\tNEXT\tREASON")
		for _, s := range p.Steps {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", s.Module, cmp.Or(s.Current, "-"), s.Bump, cmp.Or(s.Next, "-"), s.Reason)
		}
		table.Flush()
		check.PrintFindings(os.Stdout, p.Blockers)
		if len(p.Edited) > 0 {
			fmt.Printf("\nEdited:\n  %s\n", strings.Join(p.Edited, "\n  "))
			fmt.Println("Next: git add --all && git commit -m Release && gate verdict && gate tag")
		}
	})
}
