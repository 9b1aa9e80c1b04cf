package command

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/observer"
	"github.com/lifeloop-dev/lifeloop/cli/internal/retention"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

func newReceiptPruneCommand(app *app) *cobra.Command {
	var olderThan age
	var dryRun, asJSON bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove idle sessions, keys and expiring client state",
		Long: `Removes every project's sessions and idempotency keys that have been idle for 30
days, or for LIFELOOP_RETENTION_DAYS (0 keeps everything). It also runs by
itself, in the background, at most once a day. A client's state about a project
goes too, if that client has asked for it to expire.`,
		Example: "  lifeloop receipt prune --older-than 7d --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := app.store()
			if err != nil {
				return err
			}
			limit, given := time.Duration(olderThan), cmd.Flags().Changed("older-than")
			if !given {
				if limit, err = retention.Age(); err != nil {
					return usageError("%w", err)
				}
			}
			if !dryRun {
				observer.Sweep(store)
			}
			var pruned ledger.Pruned
			if given || limit > 0 {
				progress := screen.StartProgress(cmd.ErrOrStderr(), "pruning")
				pruned, err = store.Prune(time.Now().Add(-limit), dryRun, progress.Set)
				progress.Stop()
			}
			if asJSON {
				return cmp.Or(printJSON(cmd, pruned), err)
			}
			verb := "Removed"
			if dryRun {
				verb = "Would remove"
			}
			what := screen.Count(pruned.Sessions, "session") + " and " + screen.Count(pruned.Keys, "key")
			if pruned.ClientFolders > 0 {
				what += ", with " + screen.Count(pruned.ClientFolders, "client folder")
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s %s, %d bytes.\n", verb, what, pruned.Bytes)
			return err
		},
	}
	cmd.Flags().Var(&olderThan, "older-than", "remove what has been idle this long, such as 7d")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count, and remove nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
