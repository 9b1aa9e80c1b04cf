package shell

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// command uses the sh of Git for Windows, so that a packet means the same everywhere.
func command(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "sh", "-c", line)
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}

// killTree reaches only the shell: Windows has no process group to signal.
func killTree(leader *os.Process) error { return leader.Kill() }

// tether has nothing to do: Lifeloop ends a late client's whole tree of processes.
func tether(*os.Process) (release func()) { return func() {} }
