package command

import (
	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/contract"
)

func newEventsCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:     "events",
		Short:   "Print the lifecycle events as a JSON array",
		Example: "  lifeloop events",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return printJSON(cmd, contract.Event("").Values())
		},
	}
}
