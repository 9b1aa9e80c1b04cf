package hook

import "os"

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}

func survivePipeClose() {}
