package probe

import "os/exec"

// Windows has no signal that asks a group to end: cancellation kills the command,
// and the rest goes with its job.
func stopAsGroup(*exec.Cmd) {}
