// Package command is the command line. Each command is a thin file that reads
// flags, calls one package and prints.
package command

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/release"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

type builder struct {
	name  string
	build func(*app) *cobra.Command
}

var builders = []builder{
	{"asset", newAssetCommand},
	{"conformance", newConformanceCommand},
	{"doctor", newDoctorCommand},
	{"envelope", newEnvelopeCommand},
	{"event", newEventCommand},
	{"events", newEventsCommand},
	{"hook", newHookCommand},
	{"manifest", newManifestCommand},
	{"observe", newObserveCommand},
	{"probe", newProbeCommand},
	{"receipt", newReceiptCommand},
	{"schema", newSchemaCommand},
	{"telemetry", newTelemetryCommand},
	{"version", newVersionCommand},
}

// An app holds the flags that every command shares.
type app struct {
	stateDirFlag string
}

// stateDir returns the absolute path of the state folder, which may not exist.
func (a *app) stateDir() (string, error) {
	if a.stateDirFlag != "" {
		return filepath.Abs(a.stateDirFlag)
	}
	return clientkit.StateDir()
}

func (a *app) store() (ledger.Store, error) {
	dir, err := a.stateDir()
	return ledger.Store{Dir: dir}, err
}

// Main runs the command that the process's arguments name, and returns its
// exit code.
func Main() int {
	harness.OwnsProcess = true
	root := newRootCommand(os.Args[1:])
	ran := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// Cobra checks these after this point, and they are usage errors too.
		if err := cmd.ValidateRequiredFlags(); err != nil {
			return err
		}
		err := cmd.ValidateFlagGroups()
		ran = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	if err != nil && !ran {
		if strings.HasPrefix(err.Error(), "unknown command ") {
			err = screen.Lines(err.Error()) // cobra quotes the name, and lists the near ones below it
		}
		err = usageError("%w", err)
	}
	return report(cmd, err)
}

// newRootCommand builds only the command that args call, where that is plain,
// since the hook pays for every command that is built.
func newRootCommand(args []string) *cobra.Command {
	app := &app{}
	root := &cobra.Command{
		Use:   "lifeloop",
		Short: "One hook between coding harnesses and the tools that extend them",
		Long: `Lifeloop is installed as a coding harness's hook. It calls client programs with
neutral lifecycle events, carries their payloads into the model's context, and
keeps a receipt of each.

Exit codes: 0 success; 1 contract violation or failed check; 2 usage; 3 input
that is unreadable, too large or not JSON.`,
		Example: `  lifeloop asset preview --host claude --profile notes.json --script | sh
  lifeloop doctor
  lifeloop receipt list`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&app.stateDirFlag, "state-dir", "",
		"`folder` for receipts and state (default\n$LIFELOOP_STATE_DIR, or ~/.local/state/lifeloop)")
	_ = root.MarkPersistentFlagDirname("state-dir") // the flag exists

	wanted := builders
	if i := slices.IndexFunc(builders, func(b builder) bool { return len(args) > 0 && b.name == args[0] }); i >= 0 {
		wanted = builders[i : i+1]
		root.CompletionOptions.DisableDefaultCmd = true
	} else {
		root.Version = release.Version()
	}
	for _, b := range wanted {
		root.AddCommand(b.build(app))
	}
	mendBuiltins(root)
	return root
}

// group returns a command that only holds others. Unlike cobra's default, it
// treats a mistyped subcommand as a usage error.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: example,
		SuggestionsMinimumDistance: 2,
		RunE:                       runGroup,
	}
	cmd.AddCommand(commands...)
	return cmd
}

func runGroup(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	hint := ""
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		hint = fmt.Sprintf("; did you mean %q?", near[0])
	}
	return usageError("unknown command %q%s", args[0], hint)
}

// printJSON prints a value indented.
func printJSON(cmd *cobra.Command, value any) error {
	// A large value is copied at each step, and the default would keep every copy.
	debug.SetGCPercent(10)
	encoder := screen.JSON(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
