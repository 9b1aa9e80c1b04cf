package command

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/receipts"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

func newReceiptListCommand(app *app) *cobra.Command {
	var selected selection
	var asJSON, follow bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show this project's latest session as a timeline",
		Long: `Shows this project's latest session: each event, what became of the client's
payload, its bytes against the room that it had, the time taken and how full the
context was. A filter searches all of the project's sessions.`,
		Example: `  lifeloop receipt list --follow
  lifeloop receipt list --status failed --since 7d`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			query, err := selected.query(app, cmd)
			if err != nil {
				return err
			}
			timeline := &receipts.Timeline{Out: cmd.OutOrStdout()}
			show := timeline.Print
			if asJSON {
				// A soft limit, so that the copies of a huge receipt are collected early.
				debug.SetMemoryLimit(24 << 20)
				encoder := screen.JSON(cmd.OutOrStdout())
				show = func(entry *ledger.Entry) error { return encoder.Encode(&entry.Receipt) }
			}
			if follow {
				return query.Follow(cmd.Context(), show)
			}
			progress := startReading(cmd, query)
			err = query.Each(beside(cmd, progress, show))
			progress.Stop()
			if err == nil && !asJSON && timeline.Empty() {
				selected.explainEmpty(cmd)
			}
			return err
		},
	}
	selected.register(app, cmd)
	cmd.Flags().BoolVar(&follow, "follow", false, "keep printing receipts as they are written")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one wire receipt a line")
	return cmd
}
