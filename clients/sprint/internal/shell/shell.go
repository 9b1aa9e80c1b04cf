// Package shell runs the commands that a packet names.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// MaxOutputBytes is the most that a command may print.
const MaxOutputBytes = 16 << 20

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
// An error means that it did not run to an exit of its own. On Unix, what the
// command left running in its process group is ended.
func (c Command) Run(ctx context.Context) (output []byte, exitCode int, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%w after %s", ErrTimeout, c.Timeout))
	defer cancel()

	out := &cappedBuffer{overflow: func() { stop(fmt.Errorf("printed over %d MiB", MaxOutputBytes>>20)) }}
	cmd := command(ctx, c.Line)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, bytes.NewReader(c.Stdin), out, out
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.WaitDelay = time.Second // for a background child that holds the pipe
	if err := cmd.Start(); err != nil {
		return nil, 0, err
	}
	defer tether(cmd.Process)()
	err = cmd.Wait()
	_ = killTree(cmd.Process) // there is usually nothing left
	switch {
	case ctx.Err() != nil:
		return out.data, 0, context.Cause(ctx)
	case cmd.ProcessState != nil && cmd.ProcessState.Exited(), errors.Is(err, exec.ErrWaitDelay):
		return out.data, cmd.ProcessState.ExitCode(), nil
	}
	return out.data, 0, err
}

type cappedBuffer struct {
	data     []byte
	overflow func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := MaxOutputBytes - len(b.data)
	if len(p) > room {
		b.overflow()
	}
	b.data = append(b.data, p[:min(len(p), room)]...)
	return len(p), nil
}

// Detach starts a program that holds none of this process's streams, and may outlive it.
func Detach(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = dir, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // a long-lived server must leave no zombies
	return nil
}
