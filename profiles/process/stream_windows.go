package process

import (
	"time"

	"golang.org/x/sys/windows"
)

// interrupt stops the reader. Only a read that waits on an empty pipe can be
// cancelled, so nothing is lost, and it may take several tries.
func (s *stream) interrupt() {
	raw, _ := s.pipe.SyscallConn() // the pipe is open
	for {
		_ = raw.Control(func(handle uintptr) { _ = windows.CancelIoEx(windows.Handle(handle), nil) })
		select {
		case <-s.done:
			return
		case <-time.After(time.Millisecond):
		}
	}
}
