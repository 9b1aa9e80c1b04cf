package clientkit

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// rename waits a while for readers, since Windows cannot replace a file that one
// has open, be it a parallel call or a virus scanner.
func rename(from, to string) error {
	const patience = 2 * time.Second
	for deadline := time.Now().Add(patience); ; time.Sleep(lockRetry) {
		err := os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || time.Now().After(deadline) {
			return err
		}
	}
}
