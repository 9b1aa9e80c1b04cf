//go:build unix

package shell

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

func command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = detached()
	return cmd
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killTree(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
