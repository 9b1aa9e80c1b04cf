// Package process runs a program that may hang, flood its output or start
// others. It is how Lifeloop runs a client, and suits a client that runs
// commands of its own.
//
// A program's tree is its process group on Unix, and a job object on Windows,
// which it joins before its first instruction. There a batch file runs under
// cmd.exe, with its arguments quoted so that they stay text.
package process

import (
	"context"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// startPatience is how long past the deadline a start is taken for slow, not hung.
const startPatience = 100 * time.Millisecond

// Start starts cmd at the root of a tree, for a caller that talks to it while it
// runs. It finds and starts the program as [Run] does, but ctx bounds only the
// start, and cmd's streams and the wait for it are the caller's.
//
// End kills what is left of the tree. It must be called, and may be called again
// from any goroutine. The tree also ends if this process dies first.
func Start(ctx context.Context, cmd *exec.Cmd) (end func(), err error) {
	tree, err := start(ctx, cmd, true, func() {})
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() {
		tree.kill()
		tree.release()
	}), nil
}

// start starts cmd at the root of a tree. The caller waits for cmd, and then
// releases the group. It calls settled once cmd's files are no longer needed,
// which after a hang is later than it returns.
func start(ctx context.Context, cmd *exec.Cmd, contained bool, settled func()) (*group, error) {
	if ctx.Err() != nil {
		settled()
		return nil, context.Cause(ctx)
	}
	var tree group
	outcome := make(chan error, 1)
	go func() {
		err := locate(cmd)
		if err == nil {
			err = tree.start(cmd, contained)
		}
		settled()
		outcome <- err
	}()
	select {
	case err := <-outcome:
		if err != nil {
			return nil, err
		}
		return &tree, nil
	case <-ctx.Done():
	}
	over := make(chan struct{})
	go func() {
		err := <-outcome
		if err == nil {
			tree.kill()
		}
		close(over)
		if err == nil {
			_ = cmd.Wait() // it was killed
			tree.release()
		}
	}()
	abandonStart(over)
	return nil, context.Cause(ctx)
}

func locate(cmd *exec.Cmd) (err error) {
	if cmd.Path != "" || len(cmd.Args) == 0 {
		return nil
	}
	name := cmd.Args[0]
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		if name, err = filepath.Abs(filepath.Join(cmd.Dir, name)); err != nil {
			return err
		}
	}
	cmd.Path, err = exec.LookPath(name)
	return err
}

// Detach starts a program in dir that holds none of this process's streams, and
// may outlive it. On Windows it stays in any job that forbids it to leave, as
// that of a program under [Run] does.
func Detach(dir, program string, args ...string) (err error) {
	for _, attributes := range detachments() {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, attributes
		if err = cmd.Start(); err == nil {
			go func() { _ = cmd.Wait() }() // a long-lived caller must leave no zombies
			break
		}
	}
	return err
}
