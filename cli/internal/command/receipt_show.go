package command

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/contract"
)

func newReceiptShowCommand(app *app) *cobra.Command {
	var session string
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print one receipt",
		Long: `Prints one wire receipt. ID is its receipt_id, or the number that "receipt list"
shows for it in this project's latest session.`,
		Example: `  lifeloop receipt show 3
  lifeloop receipt show rcp_pu2wfsbjvn7bwag6ysdg`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := strconv.ParseUint(args[0], 10, 64)
			byID := err != nil
			query, err := (&selection{session: session, all: byID}).query(app, cmd)
			if err != nil {
				return err
			}
			progress := startReading(cmd, query)
			entry, err := query.Find(func(r *contract.LifecycleReceipt) bool {
				return r.ReceiptID == args[0] || !byID && r.Sequence != nil && *r.Sequence == number
			})
			progress.Stop()
			if err != nil {
				return err
			}
			if entry == nil {
				return fmt.Errorf("there is no receipt %q; `lifeloop receipt list` shows those that are stored", args[0])
			}
			return printJSON(cmd, entry.Receipt)
		},
	}
	cmd.Flags().StringVar(&session, "session", "", "look in the session with this `id`")
	completeSession(app, cmd)
	return cmd
}
