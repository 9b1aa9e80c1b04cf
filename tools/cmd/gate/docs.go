package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/parity"
)

func newDocsCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "docs",
		Short:   "Rewrite " + parity.ReferenceFile + " from the programs",
		Example: "  gate docs",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tree, err := checkout.Open(app.repo)
			if err != nil {
				return err
			}
			defer tree.Close()
			if err := parity.WriteReference(cmd.Context(), tree); err != nil {
				return err
			}
			written := struct {
				Edited []string `json:"edited"`
			}{[]string{parity.ReferenceFile}}
			return app.print(written, func() { fmt.Println("Wrote", parity.ReferenceFile) })
		},
	}
}
