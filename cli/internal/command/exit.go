package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	exitFailed     = 1
	exitUsage      = 2
	exitUnreadable = 3
)

// errReported is a failure that the command's own output has explained.
var errReported = errors.New("failed")

type misuse struct{ error }

func (m misuse) Unwrap() error { return m.error }

func usageError(format string, args ...any) error {
	return misuse{fmt.Errorf(format, args...)}
}

// report prints an error and returns the exit code for it.
func report(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, errReported) {
		return exitFailed
	}
	if cmd.Name() == "hook" {
		// Harnesses read exit 2 as "block the prompt", and show one line at most.
		fmt.Fprintln(cmd.ErrOrStderr(), "lifeloop: "+screen.Line(err.Error()))
		return exitFailed
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "lifeloop: "+strings.TrimSpace(screen.Error(err)))
	if _, ok := errors.AsType[misuse](err); ok {
		fmt.Fprintf(cmd.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	if errors.Is(err, contract.ErrUnreadable) {
		return exitUnreadable
	}
	return exitFailed
}
