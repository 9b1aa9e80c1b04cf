package probe

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

// A Link is a running harness, with pipes to its stdin and stdout.
type Link struct {
	In  io.WriteCloser
	Out io.Reader

	cmd  *exec.Cmd
	kill func()
}

// Link starts the harness in dir. The caller waits for it.
func (box *Sandbox) Link(ctx context.Context, dir string, args ...string) (*Link, error) {
	cmd := box.Command(ctx, dir, args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	kill, err := process.Start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	link := &Link{In: in, Out: out, cmd: cmd, kill: kill}
	context.AfterFunc(ctx, link.killSoon) // a descendant may hold Out open
	return link, nil
}

// Wait waits for the harness to exit. A hook that outlives it has time to finish.
func (l *Link) Wait() error {
	defer l.killSoon()
	return l.cmd.Wait()
}

func (l *Link) killSoon() { time.AfterFunc(stopLimit, l.kill) }
