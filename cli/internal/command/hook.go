package command

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/hook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/retention"
)

func newHookCommand(app *app) *cobra.Command {
	var host string
	var opts hook.Options
	cmd := &cobra.Command{
		Use:   "hook --host HOST --profile PROFILE",
		Short: "Answer a harness's hook call",
		Long: `Reads a harness's native input on stdin, calls the profile's client, prints the
native answer and records receipts. "asset preview" renders the entries that
make a harness run this.

It exits 0 even when the client fails, 1 for a bad flag, profile or input, and
never 2. LIFELOOP_DISABLE (all, or profile ids) turns it off, and
LIFELOOP_DEBUG=FILE appends a trace of each call to FILE.

A session starts once, so give each trial by hand a new session_id.`,
		Example: `  echo '{"hook_event_name": "SessionStart", "session_id": "trial"}' |
    lifeloop hook --host claude --profile notes.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := lookupHost(host)
			if err != nil {
				return err
			}
			if opts.Store.Dir, err = app.stateDir(); err != nil {
				// With no home folder, delivery goes on and each write reports the lack.
				opts.Store.Dir = os.DevNull
			}
			opts.Adapter, opts.In, opts.Out, opts.Err = found.Adapter(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			opts.Tidy = func() { retention.StartIfDue(opts.Store) }
			return hook.Run(opts)
		},
	}
	cmd.Flags().StringVar(&host, "host", "", "the `harness` that is calling")
	cmd.Flags().StringVar(&opts.Profile, "profile", "", "profile `file`, from the project root, or built-in id")
	cmd.Flags().StringVar(&opts.Pin, "pin", "", "refuse the profile unless its command and may have\nthis `digest`")
	requireFlags(cmd, "host", "profile")
	completeHost(cmd)
	completeProfile(cmd)
	return cmd
}
