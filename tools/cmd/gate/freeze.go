package main

import (
	"cmp"
	"context"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/freeze"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
)

func newFreezeCommand(app *app) *cobra.Command {
	var options freeze.Options
	cmd := &cobra.Command{
		Use:   "freeze [MODULE...]",
		Short: "Check that the working tree keeps what was released",
		Long: `Compare each module in the working tree with its releases. Both sides are built
from source and observed. A MODULE is a folder, such as contract or clients/ccd.`,
		Example: "  gate freeze\n  gate freeze --base main contract cli",
		RunE: app.withGate(func(ctx context.Context, gate *freeze.Gate, modules []string) error {
			options.Modules = modules
			outcome, err := runFreeze(ctx, gate, options)
			if err != nil {
				return err
			}
			if options.Check != "" {
				outcome.Needs = nil // one surface does not tell the bump
			}
			return app.report(freezeReport(gate.History, outcome))
		}),
	}
	cmd.Flags().StringVar(&options.Base, "base", "", "compare with this `revision` in place of the releases")
	cmd.Flags().StringVar(&options.Check, "check", "", "compare only the surface with this `name`")
	return cmd
}

// withGate gives a command an open freeze gate.
func (a *app) withGate(run func(context.Context, *freeze.Gate, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		gate, err := freeze.Open(cmd.Context(), a.repo)
		if err != nil {
			return err
		}
		defer gate.Close()
		return run(cmd.Context(), gate, args)
	}
}

func freezeReport(history *release.History, outcome freeze.Report) report {
	r := report{Status: check.Overall(outcome.Results), Results: outcome.Results, Bumps: map[string]string{}}
	var bumps []string
	for _, module := range slices.Sorted(maps.Keys(outcome.Needs)) {
		need := outcome.Needs[module]
		if outcome.Behind[module] != "" {
			need = max(need, release.Edited)
		}
		if bump := need.Bump(history.Latest(module)); r.Status == check.Green && bump != "none" {
			r.Bumps[module], bumps = bump, append(bumps, module+" needs a "+bump+" bump")
		}
	}
	r.Note = strings.Join(bumps, ", ")
	return r
}

func runFreeze(ctx context.Context, gate *freeze.Gate, options freeze.Options) (freeze.Report, error) {
	log.Print("building and comparing the modules")
	outcome, err := gate.Run(ctx, options)
	if err != nil {
		return outcome, cmp.Or[error](ctx.Err(), misuse{err})
	}
	checkSums(ctx, gate, &outcome, options.Bumping)
	command := "gate freeze"
	if options.Base != "" {
		command += " --base " + shellquote.Join(options.Base)
	}
	check.Direct(outcome.Results, command)
	return outcome, nil
}

// checkSums judges the siblings' lines in each go.sum. A bump rewrites them, so
// there a wrong or missing line is only a reason to release the module.
func checkSums(ctx context.Context, gate *freeze.Gate, outcome *freeze.Report, bumping bool) {
	for _, m := range gate.Workspace.Modules() {
		if _, checked := outcome.Needs[m.Name]; !checked {
			continue
		}
		sums, err := gate.Workspace.Sums(ctx, gate.History, m)
		var findings []check.Finding
		for _, line := range sums.Wrong {
			findings = append(findings, check.Finding{
				Subject: m.Name + "/go.sum", Problem: "has a checksum that is not the release's: " + line,
				Remedy: "restore the line, or release the module with true ones", Next: "gate bump " + m.Name,
			})
		}
		if bumping && (sums.Lacking || findings != nil) {
			outcome.Behind[m.Name] = cmp.Or(outcome.Behind[m.Name], "its go.sum needs its siblings' checksums")
		} else if findings != nil || err != nil {
			outcome.Results = append(outcome.Results, check.Judge(m.Name, "sibling checksums", "", findings, err))
		}
	}
}
