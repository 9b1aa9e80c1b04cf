// Package command is the command line of lifeloop-sprint.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/hook"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const version = "0.2.0"

const defaultExecutor = string(machine.Executor)

// callbackMemory is a soft limit, so that copies of a large request are collected early.
const callbackMemory = 64 << 20

// A failure is an error of a command that was called rightly. Any other error
// is one of usage.
type failure struct{ error }

// errReported is a failed check whose result is already printed.
var errReported = errors.New("reported")

// Run runs one command line and returns its exit code: 0; 1 for a refusal, a
// failed check or a fault; 2 for wrong usage; 3 for an unreadable packet.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{in: stdin, out: stdout, errOut: stderr, dir: "."}
	var err error
	help := "lifeloop-sprint"
	if slices.Equal(args, []string{"callback"}) {
		// Every hook call comes this way, and need not pay for the command tree.
		debug.SetMemoryLimit(callbackMemory)
		if err = a.answerEvent(context.Background(), defaultExecutor, hook.DefaultCheckTime); err != nil {
			err = failure{err}
		}
	} else {
		root := newRootCommand(a)
		root.SetArgs(args)
		root.SetOut(stdout)
		root.SetErr(stderr)
		var called *cobra.Command
		called, err = root.ExecuteC()
		help = called.CommandPath()
	}
	if err == nil {
		return 0
	}
	failed, isFailure := errors.AsType[failure](err)
	if !isFailure {
		a.warn(err.Error())
	} else if !errors.Is(failed.error, errReported) {
		a.warn(clientkit.PrintableError(failed.error))
	}
	switch {
	case errors.Is(failed.error, contract.ErrUnreadable):
		return 3
	case isFailure:
		return 1
	}
	fmt.Fprintf(stderr, "See `%s --help`.\n", help)
	return 2
}

func newRootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "lifeloop-sprint",
		Short: "Accept an agent's work on evidence, not on its word",
		Long: `lifeloop-sprint holds an agent's work to a frozen packet, and accepts it only
when the packet's predicates pass on the exact diff that was reported. It never
starts an agent, and never commits, reverts, merges or publishes.`,
		Example: `  lifeloop-sprint start "Fix the importer" --check "make test" --protect tests/
  claude "Do the sprint."
  lifeloop-sprint finish`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("lifeloop-sprint {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.dir, "dir", "C", ".", "a `folder` in the git work tree")
	_ = root.MarkPersistentFlagDirname("dir") // the flag exists
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("A sprint", newStartCommand(a), newFinishCommand(a))
	group("A sprint, step by step", newInitCommand(a), newFreezeCommand(a), newDispatchCommand(a), newVerifyCommand(a),
		newAcceptCommand(a), newFinalizeCommand(a), newRevalidateCommand(a))
	group("Along the way", newStatusCommand(a), newReportCommand(a), newLogCommand(a), newInboxCommand(a),
		newResumeCommand(a), newStripCommand(a), newPruneCommand(a))
	group("Connections", newPrintCommand(a, "profile", "Print the profile that attaches Sprint to a harness", hook.Profile),
		newMCPCommand(a), newCallCommand(a), newHeartbeatCommand(a), newAfterWriteCommand(a), newCallbackCommand(a))
	root.AddCommand(newPrintCommand(a, "version", "Print the version", "lifeloop-sprint "+version+"\n"))
	return root
}

func newPrintCommand(a *app, name, short, text string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  run(func(context.Context, []string) error { return a.print(text) }),
	}
}

// newParentCommand returns a command that only holds others. Left to itself,
// cobra would answer an unknown one with help and exit 0.
func newParentCommand(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.Args = cobra.NoArgs
	parent.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	parent.AddCommand(children...)
	return parent
}

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
