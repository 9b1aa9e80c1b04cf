//go:build unix

package probe

import (
	"os/exec"
	"syscall"
)

// stopAsGroup makes cancellation reach the whole of a harness, which is often
// a launcher and the program that it starts.
func stopAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
