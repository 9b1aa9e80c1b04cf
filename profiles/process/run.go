package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	// grace is how long output may stay open once the program has exited.
	grace = 500 * time.Millisecond
	// leastPipeBytes can be written to an empty pipe without waiting for a reader.
	leastPipeBytes = 2048
)

// ErrOverflow is the error of a program that printed more than
// [contract.MaxDocumentBytes] to one stream.
var ErrOverflow = fmt.Errorf("printed more than the limit of %d MiB", contract.MaxDocumentBytes>>20)

// Options say how [Run] treats a program.
type Options struct {
	// Input is the program's stdin. It need not read it.
	Input []byte
	// Combined interleaves stderr with stdout, in [Result.Stdout].
	Combined bool
	// StderrTail, if set, keeps only so many bytes from the end of stderr, which
	// can then be of any length.
	StderrTail int
	// Contained kills the tree when Run returns, or if this process dies first.
	// Otherwise what a program leaves behind at an exit of its own runs on.
	Contained bool
}

// A Result is what a program printed.
type Result struct {
	Stdout, Stderr []byte
	// LeftOpen reports that a descendant still held stdout at the end of the
	// grace, so that more may have been on its way.
	LeftOpen bool
}

// Run starts cmd at the root of a tree, and waits for it. It sets cmd's three streams.
// If cmd.Path is empty, it finds the program that cmd.Args[0] names. It gives up
// when ctx ends even on a start that hangs, and cmd must then be left alone.
//
// When ctx ends, or at [ErrOverflow], the tree is killed and the error is that
// cause. Any other error is that of [exec.Cmd.Wait]. The result is nil only if the
// program did not start.
//
// Output that a descendant holds open, as a tee does, is waited for until half a
// second after the exit or the end of ctx. Stderr is waited for only after a failure.
func Run(ctx context.Context, cmd *exec.Cmd, options Options) (*Result, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	// With its own pipes, os/exec would either wait for every descendant or, with
	// WaitDelay, drop what a busy machine had not yet read.
	var ours, theirs [3]*os.File
	defer closeAll(ours[:])
	var inErr, outErr, errErr error
	theirs[0], ours[0], inErr = os.Pipe()
	ours[1], theirs[1], outErr = os.Pipe()
	ours[2], theirs[2], errErr = os.Pipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		closeAll(theirs[:])
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	if options.Combined {
		cmd.Stderr = theirs[1]
	}
	tree, err := start(ctx, cmd, options.Contained, func() { closeAll(theirs[:]) })
	if err != nil {
		return nil, err
	}
	defer tree.release()

	send(ours[0], options.Input)
	stdout, stderr := collect(ours[1], 0, abort), collect(ours[2], options.StderrTail, abort)
	spare := context.AfterFunc(ctx, tree.kill)
	err = cmd.Wait()
	if killed := !spare(); killed && err != nil {
		err = context.Cause(ctx)
	}

	stdoutEnded := awaitOutput(ctx, stdout, stderr, err != nil)
	overflowed := stdout.overflowed || stderr.overflowed
	if overflowed {
		err = ErrOverflow
	}
	if overflowed || options.Contained {
		tree.kill()
	}
	return &Result{Stdout: stdout.data, Stderr: stderr.data, LeftOpen: !stdoutEnded}, err
}

func send(pipe *os.File, input []byte) {
	write := func() {
		_, _ = pipe.Write(input) // the program need not read it
		pipe.Close()
	}
	if len(input) <= leastPipeBytes {
		write()
	} else {
		go write()
	}
}

// awaitOutput gives the streams their grace and finishes them.
func awaitOutput(ctx context.Context, stdout, stderr *stream, failed bool) (stdoutEnded bool) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	stdout.await(ctx)
	if failed {
		stderr.await(ctx)
	}
	stderr.finish()
	return stdout.finish()
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
