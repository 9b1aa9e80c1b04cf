//go:build unix

package process

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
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
	if err := cmd.Start(); err != nil {
		return err
	}
	g.leader = cmd.Process
	if contained {
		g.tether()
	}
	return nil
}

// tether ends the group if this process dies before the release, as it does when
// a harness kills its hook. A watcher waits on a pipe from here.
func (g *group) tether() {
	watcher := exec.Command("/bin/sh", "-c", `read -r _ || kill -s KILL -- "-$0"`, strconv.Itoa(g.leader.Pid))
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return // the deadline still holds
	}
	g.untether = func() {
		_, _ = pipe.Write([]byte("\n")) // a watcher that is gone needs no word
		_ = watcher.Wait()
	}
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
