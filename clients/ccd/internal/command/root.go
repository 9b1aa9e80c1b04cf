// Package command is the command line of lifeloop-ccd.
package command

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/client"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const version = "0.2.0"

const callbackName = "callback"

// callbackMemory is a soft limit, so that copies of a large request are collected early.
const callbackMemory = 64 << 20

// A failure is an error of a command that was called rightly. Any other error
// is one of usage.
type failure struct{ error }

// errReported is a failure that is already on stderr.
var errReported = errors.New("reported")

// Run runs one command line and returns its exit code: 0, 1 for a failure, or 2
// for wrong usage. An old hook line never gives 2, which blocks a turn.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Every hook call comes this way, and need not build the other commands.
	if slices.Equal(args, []string{callbackName}) {
		debug.SetMemoryLimit(callbackMemory)
		if err := callback.Serve(stdin, stdout, client.Handle); err != nil {
			report(stderr, err)
			return 1
		}
		return 0
	}
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	failed, isFailure := errors.AsType[failure](err)
	if !isFailure {
		fmt.Fprintln(stderr, "lifeloop-ccd:", clientkit.Printable(err.Error()))
	} else if !errors.Is(failed.error, errReported) {
		report(stderr, failed.error)
	}
	if isFailure || slices.Contains(args, hostHookName) {
		return 1
	}
	fmt.Fprintf(stderr, "See `%s --help`.\n", cmd.CommandPath())
	return 2
}

func report(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "lifeloop-ccd:", clientkit.PrintableError(err))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lifeloop-ccd",
		Short: "Carry work across context resets, on any harness",
		Long: `lifeloop-ccd keeps a handoff for each worktree: the goal, notes and recent
turns. It gives that to the agent after a compaction and in the next session.`,
		Example: `  lifeloop-ccd profile > ccd.json
  lifeloop asset preview --host claude --profile ccd.json --script | sh
  lifeloop-ccd handoff show`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("lifeloop-ccd {{.Version}}\n")
	root.AddCommand(
		newPrintCommand("profile", "Print the profile that attaches CCD to a harness", client.Profile),
		newPrintCommand("version", "Print the version", "lifeloop-ccd "+version+"\n"),
		newCallbackCommand(),
		newHandoffCommand(),
		newHostHookCommand(),
	)
	return root
}

func newPrintCommand(name, short, text string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: run(func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return err
		}),
	}
}

func newCallbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:     callbackName,
		Short:   "Answer one event; Lifeloop runs this",
		Long:    "Read a dispatch envelope from stdin, and print a callback response.",
		Example: "  lifeloop event invoke --profile ccd.json --with-response < envelope.json",
		Args:    cobra.NoArgs,
		RunE: run(func(cmd *cobra.Command, _ []string) error {
			return callback.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), client.Handle)
		}),
	}
}

// run marks the errors of a command's body as failures.
func run(body func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := body(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}
