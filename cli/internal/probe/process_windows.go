package probe

import (
	"os/exec"
	"strconv"
)

// stopAsGroup makes cancellation reach the whole of a harness. Windows has no
// signal that asks a group to end, so it is killed.
func stopAsGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

// end kills a command. Once that has exited, Windows no longer knows its descendants.
func end(cmd *exec.Cmd) { _ = cmd.Process.Kill() }
