package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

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
			outcome, err := gate.Run(ctx, options)
			if err != nil {
				return cmp.Or[error](ctx.Err(), misuse{err})
			}
			r := report{Status: check.Overall(outcome.Results), Results: outcome.Results, Bumps: map[string]string{}}
			var bumps []string
			for _, module := range slices.Sorted(maps.Keys(outcome.Needs)) {
				need := outcome.Needs[module]
				if outcome.Behind[module] != "" {
					need = max(need, release.Edited)
				}
				// One surface does not tell the bump.
				if bump := need.Bump(gate.History.Latest(module)); r.Status == check.Green && options.Check == "" && bump != "none" {
					r.Bumps[module], bumps = bump, append(bumps, module+" needs a "+bump+" bump")
				}
			}
			r.Note = strings.Join(bumps, ", ")
			return app.report(r)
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
