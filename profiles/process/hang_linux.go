package process

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// abandonStart kills a child that hangs before its exec, unless the start is soon
// over. Until then the child holds copies of our descriptors, and the thread that
// forked it holds up the garbage collector. Its id is known only to the kernel.
func abandonStart(over <-chan struct{}) {
	// The deadline may have come just before the fork, which a later round then sees.
	const rounds = 3
	for range rounds {
		suspects := childrenBeforeExec()
		select {
		case <-over:
			return
		case <-time.After(startPatience):
		}
		// A sound start by another goroutine is not on both lists.
		hung := slices.DeleteFunc(childrenBeforeExec(), func(pid int) bool { return !slices.Contains(suspects, pid) })
		for _, pid := range hung {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended just now
		}
		if len(hung) > 0 {
			return
		}
	}
}

func childrenBeforeExec() (pids []int) {
	const flagsField, forkedWithoutExec = 6, 0x40 // of /proc/PID/stat, after the name
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			stat, _ := os.ReadFile("/proc/" + child + "/stat")
			fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
			if len(fields) <= flagsField {
				continue
			}
			flags, _ := strconv.ParseUint(fields[flagsField], 10, 64)
			if pid, err := strconv.Atoi(child); err == nil && flags&forkedWithoutExec != 0 {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
