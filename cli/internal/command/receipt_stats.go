package command

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/receipts"
)

func newReceiptStatsCommand(app *app) *cobra.Command {
	var selected selection
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show what each client costs",
		Long: `Sums this project's receipts per client and harness: calls, shortfalls, the
median and 95th percentile of latency, and the bytes put in the model's context.`,
		Example: "  lifeloop receipt stats --all --since 7d",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			query, err := selected.query(app, cmd)
			if err != nil {
				return err
			}
			query.Latest = false
			// Almost nothing is kept, so the default would collect all the time.
			debug.SetGCPercent(400)
			debug.SetMemoryLimit(64 << 20)
			progress := startReading(cmd, query)
			costs, err := receipts.Costs(query)
			progress.Stop()
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd, costs)
			case len(costs) == 0:
				selected.explainEmpty(cmd)
				return nil
			}
			return receipts.PrintCosts(cmd.OutOrStdout(), costs)
		},
	}
	selected.register(app, cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
