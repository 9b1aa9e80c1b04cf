package command

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add TEXT...",
		Short: "State a rule, which agents are told from now on",
		Long: `State a rule of up to 400 bytes, in any language. It takes the place of one
that says the same, or the opposite.`,
		Example:           `  lifeloop-fixity add "Run the linter before each commit"`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	return inProject(cmd, func(dir string, args []string) error {
		rule, err := notice.Rule(strings.Join(args, " "))
		if err != nil {
			return err
		}
		now := time.Now()
		seen := memory.Occurrence{At: now.Unix(), Harness: "lifeloop-fixity", Source: "add", Turn: memory.Digest(now.String())}
		var signal memory.Signal
		var dropped []memory.Signal
		err = update(cmd, dir, func(store *memory.Store) (err error) {
			signal, _, err = store.State(rule, true, seen)
			dropped = store.Overturned()
			return err
		})
		if err != nil {
			return err
		}
		reportDropped(cmd, dropped)
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Added %s: %s\n", signal.ID, signal.Text)
		return err
	})
}

func reportDropped(cmd *cobra.Command, dropped []memory.Signal) {
	for _, old := range dropped {
		cmd.PrintErrf("Dropped %s, which said otherwise: %s\n", old.ID, clientkit.PrintableLine(old.Text))
	}
}
