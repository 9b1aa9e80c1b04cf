package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness"
)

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
			written := struct {
				Edited []string `json:"edited"`
			}{[]string{readiness.ReferenceFile}}
			return app.print(written, func() { fmt.Println("Wrote", readiness.ReferenceFile) })
		},
	}
}
