package command

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
)

func newReceiptCommand(app *app) *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "List receipts",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := app.stateDir()
			if err != nil {
				return err
			}
			sessions, err := ledger.Store{Dir: dir}.Sessions()
			for _, session := range sessions {
				for entry, err := range session.Entries() {
					if err == nil {
						err = json.NewEncoder(cmd.OutOrStdout()).Encode(entry.Receipt)
					}
					if err != nil {
						return err
					}
				}
			}
			return err
		},
	}
	list.Flags().Bool("json", false, "print one wire receipt a line")
	list.Flags().Bool("all", false, "list every session")
	return group("receipt", "Read what was delivered, and what was not", "  lifeloop receipt list", list)
}
