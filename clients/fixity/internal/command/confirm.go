package command

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
)

func newConfirmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "confirm ID...",
		Short: "Have candidates told from now on",
		Long: `Have signals told from now on, or none if an id is unknown. They may be
candidates from an import, or others that have not recurred yet.`,
		Example:           "  lifeloop-fixity confirm fx-3f9a01c2d4",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeID,
	}
	return inProject(cmd, func(dir string, args []string) error {
		ids := fullIDs(args)
		var dropped []memory.Signal
		err := update(cmd, dir, func(store *memory.Store) error {
			for _, id := range ids {
				if err := store.Confirm(id, time.Now().Unix()); err != nil {
					return err
				}
			}
			dropped = store.Overturned()
			return nil
		})
		if err != nil {
			return err
		}
		reportDropped(cmd, dropped)
		for _, id := range ids {
			fmt.Fprintf(cmd.OutOrStdout(), "Confirmed %s.\n", id)
		}
		return nil
	})
}
