//go:build unix

package process

import (
	"io"
	"os"
	"syscall"
	"time"
)

// maxPipeBytes is the most that Linux lets a pipe hold by default.
const maxPipeBytes = 1 << 20

// interrupt stops the reader, and takes what it had yet to come to.
func (s *stream) interrupt() {
	_ = s.pipe.SetReadDeadline(time.Now())
	if <-s.done; !os.IsTimeout(s.err) {
		return
	}
	raw, _ := s.pipe.SyscallConn() // the pipe is open
	_ = raw.Control(func(fd uintptr) {
		for taken := 0; taken <= maxPipeBytes; {
			n, _ := syscall.Read(int(fd), s.buffer[:]) // os.Pipe made it non-blocking
			if n == 0 {
				s.err = io.EOF
			}
			if n <= 0 {
				return
			}
			s.keep(s.buffer[:n])
			taken += n
		}
	})
}
