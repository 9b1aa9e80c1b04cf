//go:build unix

package callback

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// maxPipeBytes is the most that Linux lets a pipe hold by default.
const maxPipeBytes = 1 << 20

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

func killGroup(process *os.Process) {
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // it may have exited just now
	_ = process.Kill()                              // it may have left its group
}

// collect copies a pipe to w. Call finish once the child has exited: all that
// it wrote is in the pipe by then, so finish takes that and waits for no more.
func collect(pipe *os.File, w io.Writer) (finish func()) {
	buffer := make([]byte, 8<<10)
	done := make(chan error, 1)
	go func() {
		// The wrapper hides File.WriteTo, which would bring its own larger buffer.
		_, err := io.CopyBuffer(w, struct{ io.Reader }{pipe}, buffer)
		done <- err
	}()
	return func() {
		_ = pipe.SetReadDeadline(time.Now())
		if !os.IsTimeout(<-done) {
			return
		}
		raw, _ := pipe.SyscallConn() // the pipe is open
		_ = raw.Control(func(fd uintptr) {
			for taken := 0; taken < maxPipeBytes; {
				n, _ := syscall.Read(int(fd), buffer) // os.Pipe made it non-blocking
				if n <= 0 {
					return
				}
				_, _ = w.Write(buffer[:n]) // the buffers record their own overflow
				taken += n
			}
		})
	}
}
