// Command gate says whether the working tree may ship, and as which version.
// It never commits, reverts or publishes. See docs/releasing.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

const (
	exitRed          = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// An exitCode ends the run with nothing more to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// A misuse is an error in the command line.
type misuse struct{ error }

// An app holds what every command shares.
type app struct {
	repo   *repo.Repo
	asJSON bool
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	log.SetFlags(log.Ltime)
	app, parsed := &app{}, false
	root := &cobra.Command{
		Use:   "gate",
		Short: "Say whether the working tree may ship, and as which version",
		Long: `Gate says whether the working tree may ship, and as which version. It never
commits, reverts or publishes.

Exit codes: 0 green or unreleased; 1 red or refused; 2 usage; 3 inconclusive.`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			parsed = true
			app.repo, err = repo.Open(ctx, ".")
			return err
		},
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().BoolVar(&app.asJSON, "json", false, "print JSON")
	root.AddCommand(newFreezeCommand(app), newV1Command(app), newPlanCommand(app), newBumpCommand(app),
		newVerdictCommand(app), newTagCommand(app), newRevalidateCommand(app), newDocsCommand(app))

	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "gate:", err)
	if _, ok := errors.AsType[misuse](err); ok || !parsed {
		return exitUsage
	}
	return exitRed
}
