package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
)

func newForgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget ID...",
		Short: "Delete signals",
		Long: `Delete signals, or none if an id is unknown. A running session that was told
one is asked to disregard it. If it comes up again, its count starts from one.`,
		Example:           "  lifeloop-fixity forget fx-3f9a01c2d4",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeID,
	}
	return inProject(cmd, func(dir string, args []string) error {
		ids := fullIDs(args)
		var damage error
		err := update(cmd, dir, func(store *memory.Store) error {
			for _, id := range ids {
				if err := store.Forget(id); err != nil {
					return err
				}
			}
			damage = store.Rerank() // the next in rank move up; damage elsewhere need not stop this
			return nil
		})
		if err != nil {
			return err
		}
		for _, id := range ids {
			fmt.Fprintf(cmd.OutOrStdout(), "Forgot %s.\n", id)
		}
		return damage
	})
}
