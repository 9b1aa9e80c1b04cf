package main

import (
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
	var base string
	cmd := &cobra.Command{
		Use:   "freeze [MODULE...]",
		Short: "Check that the working tree keeps what was released",
		Long: `Compare each module in the working tree with its releases. Both sides are built
from source and observed. A MODULE is a folder, such as contract or clients/ccd.`,
		Example: "  gate freeze\n  gate freeze --base main contract cli",
		RunE: func(cmd *cobra.Command, modules []string) error {
			frozen, err := app.freeze(cmd.Context(), freeze.Options{Base: base, Modules: modules})
			if err != nil {
				return err
			}
			return app.report(frozen)
		},
	}
	cmd.Flags().StringVar(&base, "base", "", "compare with this `revision` in place of the releases")
	return cmd
}

func (a *app) freeze(ctx context.Context, options freeze.Options) (report, error) {
	gate, err := freeze.Open(ctx, a.repo)
	if err != nil {
		return report{}, err
	}
	defer gate.Close()
	outcome, err := runFreeze(ctx, gate, options)
	if err != nil && ctx.Err() == nil {
		return report{}, misuse{err}
	}
	r := report{Status: check.Overall(outcome.Results), Results: outcome.Results, Bumps: map[string]string{}}
	var bumps []string
	for _, module := range slices.Sorted(maps.Keys(outcome.Needs)) {
		need := outcome.Needs[module]
		if outcome.Behind[module] != "" {
			need = max(need, release.Edited)
		}
		if bump := need.Bump(gate.History.Latest(module)); r.Status == check.Green && bump != "none" {
			r.Bumps[module], bumps = bump, append(bumps, module+" needs a "+bump+" bump")
		}
	}
	r.Note = strings.Join(bumps, ", ")
	return r, err
}

func runFreeze(ctx context.Context, gate *freeze.Gate, options freeze.Options) (freeze.Report, error) {
	log.Print("building and comparing the modules")
	outcome, err := gate.Run(ctx, options)
	command := "gate freeze"
	if options.Base != "" {
		command += " --base " + shellquote.Join(options.Base)
	}
	check.Direct(outcome.Results, command)
	return outcome, err
}
