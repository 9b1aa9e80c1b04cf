package main

import (
	"context"
	"fmt"
	"log"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness"
)

func newV1Command(app *app) *cobra.Command {
	return &cobra.Command{
		Use:       "v1 [GATE...]",
		Short:     "Run the six gates that stand before v1",
		Example:   "  gate v1\n  gate v1 parity",
		ValidArgs: readiness.Names(),
		RunE: func(cmd *cobra.Command, gates []string) error {
			results, err := app.ready(cmd.Context(), gates...)
			if err != nil {
				return misuse{err}
			}
			return app.report(report{Status: check.Overall(results), Results: results})
		},
	}
}

func (a *app) ready(ctx context.Context, gates ...string) ([]check.Result, error) {
	log.Print("building the programs for the v1 gates")
	results, err := readiness.Run(ctx, a.repo, gates...)
	return check.Direct(results, "gate v1"), err
}

func newDocsCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "docs",
		Short:   "Rewrite " + readiness.ReferenceFile + " from the programs",
		Example: "  gate docs",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := readiness.WriteReference(cmd.Context(), app.repo); err != nil {
				return err
			}
			written := map[string][]string{"edited": {readiness.ReferenceFile}}
			return app.print(written, check.Green, func() { fmt.Println("Wrote", readiness.ReferenceFile) })
		},
	}
}
