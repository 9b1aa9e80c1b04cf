package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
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
}

func newPlanCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "plan",
		Short:   "Say which bump each module needs, and why",
		Example: "  gate plan",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			gate, err := freeze.Open(cmd.Context(), app.repo)
			if err != nil {
				return err
			}
			defer gate.Close()
			p, err := makePlan(cmd.Context(), gate, nil)
			if err != nil {
				return err
			}
			return app.printPlan(p)
		},
	}
}

func makePlan(ctx context.Context, gate *freeze.Gate, chosen map[string]string) (plan, error) {
	for _, module := range gate.History.Modules() {
		for _, r := range gate.History.Of(module) {
			if r.Listed == "" {
				return plan{}, fmt.Errorf("%s is listed in %s and not committed; commit or undo that bump first", r.Tag(), release.FileName)
			}
		}
	}
	outcome, err := runFreeze(ctx, gate, freeze.Options{Bumping: true})
	if err != nil {
		return plan{}, err
	}
	steps, err := gate.Workspace.Plan(gate.History.File, outcome.Needs, outcome.Behind, chosen)
	blockers := slices.DeleteFunc(outcome.Results, func(r check.Result) bool { return r.Status.Passes() })
	return plan{Steps: steps, Blockers: blockers}, err
}

// printPlan prints the plan, and returns the exit code of its blockers.
func (a *app) printPlan(p plan) error {
	err := a.print(p, func() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "MODULE\tNOW\tBUMP\tNEXT\tREASON")
		for _, s := range p.Steps {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", s.Module, cmp.Or(s.Current, "-"), s.Bump, cmp.Or(s.Next, "-"), s.Reason)
		}
		table.Flush()
		check.PrintFindings(os.Stdout, p.Blockers)
		if len(p.Edited) > 0 {
			fmt.Println("\nCommit these files, then run gate verdict and gate tag:")
		}
		for _, name := range p.Edited {
			fmt.Println(" ", name)
		}
	})
	if err != nil || len(p.Blockers) == 0 {
		return err
	}
	return exitFor(check.Overall(p.Blockers))
}
