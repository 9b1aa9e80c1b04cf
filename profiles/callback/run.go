package callback

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

const stderrTailBytes = 400

var leftOpen = contract.Warning{
	Code:    "output_left_open",
	Message: "a process that the client left behind kept its output open, so the call waited and anything printed later is lost; wait for that process, or redirect its stdout",
}

// run returns what cmd printed, or says how it failed.
func run(ctx context.Context, cmd *exec.Cmd, input []byte) (*process.Result, error) {
	if ctx.Err() != nil {
		return nil, fmt.Errorf("no time was left to start the client: %w", context.Cause(ctx))
	}
	result, err := process.Run(ctx, cmd, process.Options{Input: input, StderrTail: stderrTailBytes})
	switch {
	case err == nil:
		return result, nil
	case result == nil && errors.Is(err, context.Cause(ctx)): // it may have run
		return nil, fmt.Errorf("the client was stopped: %w; its start had not been seen to finish", err)
	case result == nil:
		return nil, fmt.Errorf("cannot start the client: %w", err)
	case errors.Is(err, process.ErrOverflow):
		return nil, invalidOutput(fmt.Errorf("the client %w", err))
	case errors.Is(err, context.Cause(ctx)):
		err = fmt.Errorf("the client was stopped: %w", err)
	default:
		err = fmt.Errorf("the client failed: %w", err)
	}
	return nil, quoting(err, "; its stderr ended %q", bytes.TrimSpace(result.Stderr))
}
