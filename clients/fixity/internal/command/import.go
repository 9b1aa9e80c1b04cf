package command

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/history"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newImportCommand() *cobra.Command {
	var limit uint
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import",
		Short: "List candidates from this project's Claude Code and Codex history",
		Long: `Read this project's sessions under CLAUDE_CONFIG_DIR and CODEX_HOME, or their
defaults, and list the likeliest rules and fixes in them. Many will be neither.
Agents are told none of them until you confirm it.

It skips subagents, text that the harness sent in your name, and lines over
8 MiB.`,
		Example: "  lifeloop-fixity import --limit 100",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().UintVar(&limit, "limit", 40, "list at most this `number` of candidates")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return inProject(cmd, func(dir string, _ []string) error {
		sources, err := history.Sources()
		if err != nil {
			return fmt.Errorf("%w; set CLAUDE_CONFIG_DIR and CODEX_HOME", err)
		}
		found, unread := history.Read(sources, cmd.Flag("project").Value.String())
		if found.Sessions == 0 {
			cmd.PrintErrln("Found no session of this project in:")
			for _, source := range sources {
				cmd.PrintErrln(" ", clientkit.PrintableLine(source.Dir))
			}
			return unread
		}
		all := found.Candidates()
		var waiting []memory.Signal
		err = update(cmd, dir, func(store *memory.Store) (err error) {
			waiting, err = store.Propose(all, limit)
			return err
		})
		switch {
		case err != nil:
			return err
		case asJSON:
			err = printJSON(cmd.OutOrStdout(), waiting)
		case len(waiting) > 0:
			err = printTable(cmd.OutOrStdout(), waiting)
		}
		cmd.PrintErrf("Sessions read: %d. Candidates listed: %d of %d.\n", found.Sessions, len(waiting), len(all))
		if len(waiting) > 0 {
			cmd.PrintErrln("Keep the right ones with `lifeloop-fixity confirm ID...`, or in better words with `add`.")
		}
		return errors.Join(err, unread)
	})
}
