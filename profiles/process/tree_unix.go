//go:build unix

package process

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A group is a process group.
type group struct {
	leader   *os.Process
	untether func()
}

func (g *group) start(cmd *exec.Cmd, contained bool) error {
	attributes := cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	// With a session of its own, it cannot wait for an answer from a terminal.
	attributes.Setsid = attributes.Setsid || contained
	attributes.Setpgid = !attributes.Setsid
	cmd.SysProcAttr = attributes
	watcher := io.Discard
	if contained {
		watcher = g.tether()
	}
	if err := cmd.Start(); err != nil {
		g.release()
		return err
	}
	g.leader = cmd.Process
	fmt.Fprint(watcher, g.leader.Pid) // a watcher that is gone needs no word
	return nil
}

// watch reads a group's id, and kills the group unless a newline follows.
const watch = `read -r id || { [ -z "$id" ] || kill -s KILL -- "-$id"; }`

// tether ends the group if this process dies before the release, as it does when
// a harness kills its hook. A watcher waits on the pipe that it returns. It starts
// before the program, which is then unwatched only until its id is written.
func (g *group) tether() io.Writer {
	watcher := exec.Command("/bin/sh", "-c", watch)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return io.Discard // the deadline still holds
	}
	g.untether = func() {
		fmt.Fprintln(pipe)
		_ = watcher.Wait()
	}
	return pipe
}

func (g *group) kill() {
	_ = syscall.Kill(-g.leader.Pid, syscall.SIGKILL) // it may have exited just now
	_ = g.leader.Kill()                              // it may have left its group
}

func (g *group) release() {
	if g.untether != nil {
		g.untether()
	}
}

func detachments() []*syscall.SysProcAttr { return []*syscall.SysProcAttr{{Setsid: true}} }
