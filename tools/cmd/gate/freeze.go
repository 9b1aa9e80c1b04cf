package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/freeze"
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
			results, err := app.freeze(cmd.Context(), freeze.Options{Base: base, Modules: modules})
			if err != nil {
				return err
			}
			return app.report(report{Status: check.Overall(results), Results: results})
		},
	}
	cmd.Flags().StringVar(&base, "base", "", "compare with this `revision` in place of the releases")
	return cmd
}

func (a *app) freeze(ctx context.Context, options freeze.Options) ([]check.Result, error) {
	gate, err := freeze.Open(ctx, a.repo)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	outcome, err := gate.Run(ctx, options)
	if err != nil && ctx.Err() == nil {
		return nil, misuse{err}
	}
	return outcome.Results, err
}
