// Package shell runs the commands that a packet names.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

// MaxOutputBytes is the most that a command may print.
const MaxOutputBytes = contract.MaxDocumentBytes

// ErrTimeout marks a command that was ended at its timeout.
var ErrTimeout = errors.New("timed out")

// A Command is a line for the shell.
type Command struct {
	Line    string
	Dir     string
	Env     []string // added to this process's
	Stdin   []byte
	Timeout time.Duration
}

// Run returns the command's stdout and stderr, interleaved, and its exit code.
// An error means that it did not run to an exit of its own. What the command left
// running is ended.
func (c Command) Run(ctx context.Context) (output []byte, exitCode int, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%w after %s", ErrTimeout, c.Timeout))
	defer cancel()

	shell := "/bin/sh"
	if runtime.GOOS == "windows" {
		shell = "sh" // that of Git for Windows, so that a packet means the same everywhere
	}
	cmd := &exec.Cmd{Args: []string{shell, "-c", c.Line}, Dir: c.Dir}
	cmd.Env = append(cmd.Environ(), c.Env...)
	result, err := process.Run(ctx, cmd, process.Options{Input: c.Stdin, Combined: true, Contained: true})
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case result == nil:
		return nil, 0, err
	case failed && exit.Exited():
		return result.Stdout, exit.ExitCode(), nil
	case errors.Is(err, process.ErrOverflow):
		err = fmt.Errorf("printed over %d MiB", MaxOutputBytes>>20)
	}
	return result.Stdout, 0, err
}
