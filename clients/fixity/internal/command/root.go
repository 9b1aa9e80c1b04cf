// Package command is the command line of lifeloop-fixity.
package command

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/client"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const version = "0.2.0"

// callbackMemory is a soft limit, so that copies of a large request are collected early.
const callbackMemory = 64 << 20

// A failure is an error of a command that was called rightly. Any other error
// is one of usage.
type failure struct{ error }

// Run runs one command line and returns its exit code: 0, 1 for a failure, or 2
// for wrong usage.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var err error
	if len(args) == 1 && args[0] == "callback" {
		// This runs on every turn, and has nothing to parse.
		debug.SetMemoryLimit(callbackMemory)
		err = fail(serve(stdin, stdout))
	} else {
		root := newRootCommand()
		root.SetArgs(args)
		root.SetIn(stdin)
		root.SetOut(stdout)
		root.SetErr(stderr)
		err = root.Execute()
	}
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[failure](err); ok {
		fmt.Fprintln(stderr, "lifeloop-fixity:", clientkit.PrintableError(failed.error))
		return 1
	}
	fmt.Fprintln(stderr, "lifeloop-fixity:", clientkit.Printable(err.Error()))
	fmt.Fprintln(stderr, "See `lifeloop-fixity --help`.")
	return 2
}

func fail(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func serve(stdin io.Reader, stdout io.Writer) error {
	return callback.Serve(stdin, stdout, func(envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
		return client.Handle(envelope, time.Now())
	})
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lifeloop-fixity",
		Short: "Stop repeating yourself to coding agents",
		Long: `lifeloop-fixity keeps the rules that you give and the commands that work in a
project, and tells them to the agent in later sessions, on any harness.`,
		Example: `  lifeloop-fixity profile > fixity.json
  lifeloop asset preview --host claude --profile fixity.json --script | sh
  lifeloop-fixity list`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("lifeloop-fixity {{.Version}}\n")
	root.AddCommand(
		newPrintCommand("profile", "Print the profile that attaches Fixity to a harness", client.Profile),
		newPrintCommand("version", "Print the version", "lifeloop-fixity "+version+"\n"),
		newCallbackCommand(),
		newAddCommand(),
		newImportCommand(),
		newConfirmCommand(),
		newListCommand(),
		newWhyCommand(),
		newForgetCommand(),
		newSuggestCommand(),
	)
	return root
}

func newPrintCommand(name, short, text string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return fail(err)
		},
	}
}

func newCallbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "callback",
		Short:   "Answer one event; Lifeloop runs this",
		Long:    "Read a dispatch envelope from stdin, and print a callback response.",
		Example: "  lifeloop event invoke --profile fixity.json --with-response < envelope.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fail(serve(cmd.InOrStdin(), cmd.OutOrStdout()))
		},
	}
}
