//go:build unix

package hook

import (
	"os/signal"
	"syscall"
)

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

// survivePipeClose makes a closed stdout an error to record, not a silent death.
func survivePipeClose() { signal.Ignore(syscall.SIGPIPE) }
