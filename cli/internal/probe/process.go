package probe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

const (
	// hangLimit bounds one run of a program. A turn takes seconds.
	hangLimit = 5 * time.Minute
	// stopLimit is how long a program may take to end when asked to.
	stopLimit = 30 * time.Second
)

// Run runs the harness in dir with no input, and waits for it. A failure's
// error holds the end of what it printed.
func (box *Sandbox) Run(ctx context.Context, dir string, args ...string) (Output, error) {
	return box.run(ctx, dir, box.program, args...)
}

// Command prepares a run of the harness in dir, for a test that starts it itself.
// On Windows it then has no job object, as one from [Sandbox.Link] has.
func (box *Sandbox) Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	return box.command(ctx, dir, box.program, args...)
}

// Converse runs the harness in the project with input on a pipe that stays
// open, and passes each line that it prints to done, until that reports true.
func (box *Sandbox) Converse(ctx context.Context, input string, done func(line []byte) bool, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, hangLimit)
	defer cancel()
	link, err := box.Link(ctx, box.Project, args...)
	if err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = link.Wait() // it was told to stop
		link.kill()
	}()
	_, err = io.WriteString(link.In, input)
	for lines := bufio.NewReader(link.Out); err == nil; {
		var line []byte
		if line, err = lines.ReadBytes('\n'); done(line) {
			return nil
		}
	}
	return fmt.Errorf("%s ended with no answer: %w", box.recipe.Program, err)
}

// Start runs the harness in the background, in the project, and waits until
// ready reports true. Stop asks it to end, and waits for that.
func (box *Sandbox) Start(ctx context.Context, ready func() bool, args ...string) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	var endErr error
	go func() {
		defer close(ended)
		_, endErr = box.wait(ctx, box.Command(ctx, box.Project, args...))
	}()
	stop = func() { cancel(); <-ended }
	for deadline := time.Now().Add(hangLimit); time.Now().Before(deadline); {
		select {
		case <-ended:
			stop()
			return nil, errors.Join(fmt.Errorf("%s ended before it was ready", box.recipe.Program), endErr)
		case <-time.After(100 * time.Millisecond):
			if ready() {
				return stop, nil
			}
		}
	}
	stop()
	return nil, errors.Join(fmt.Errorf("%s was not ready after %v", box.recipe.Program, hangLimit), endErr)
}

// FreePort returns a loopback port for a harness's server to listen on.
func FreePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

func (box *Sandbox) run(ctx context.Context, dir, program string, args ...string) (Output, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, hangLimit, fmt.Errorf("%s did not end within %v", program, hangLimit))
	defer cancel()
	out, err := box.wait(ctx, box.command(ctx, dir, program, args...))
	return out, errors.Join(context.Cause(ctx), err)
}

func (box *Sandbox) command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, stopLimit
	cmd.Env = append([]string{"PWD=" + dir}, box.Env...)
	stopAsGroup(cmd)
	return cmd
}

// wait runs cmd with its output in files, which a process that it leaves
// behind cannot hold open as it could a pipe.
func (box *Sandbox) wait(ctx context.Context, cmd *exec.Cmd) (Output, error) {
	var files [2]*os.File
	for i := range files {
		file, err := os.CreateTemp(box.Root, "output-")
		if err != nil {
			return Output{}, err
		}
		defer file.Close()
		files[i] = file
	}
	cmd.Stdout, cmd.Stderr = files[0], files[1]
	name := filepath.Base(cmd.Path)
	end, err := process.Start(ctx, cmd)
	if err != nil {
		return Output{}, fmt.Errorf("%s: %w", name, err)
	}
	runErr := cmd.Wait()
	end()
	stdout, outErr := os.ReadFile(files[0].Name())
	stderr, errErr := os.ReadFile(files[1].Name())
	out := Output{string(stdout), string(stderr)}
	if runErr != nil {
		const shown = 2000
		printed := strings.TrimSpace(out.Stdout + out.Stderr)
		printed = strings.ToValidUTF8(printed[max(0, len(printed)-shown):], "")
		runErr = fmt.Errorf("%s: %w\n%w", name, runErr, screen.Lines(printed))
	}
	return out, errors.Join(runErr, outErr, errErr)
}
