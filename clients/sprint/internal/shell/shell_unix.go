//go:build unix

package shell

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = detached()
	return cmd
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killTree(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// tether ends a process group if this process dies before release is called,
// as it does when a harness kills its hook. A watcher waits on a pipe from here.
func tether(leader *os.Process) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r _ || kill -s KILL -- "-$0"`, strconv.Itoa(leader.Pid))
	watcher.SysProcAttr = detached()
	pipe, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {} // the command's timeout still holds
	}
	return func() {
		_, _ = pipe.Write([]byte("\n")) // a watcher that is gone needs no word
		_ = watcher.Wait()
	}
}
