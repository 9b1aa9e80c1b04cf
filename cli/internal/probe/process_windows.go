package probe

import "os/exec"

// Windows has no process groups to signal; cancellation kills the command alone.
func stopAsGroup(*exec.Cmd) {}

func killGroup(*exec.Cmd) {}
