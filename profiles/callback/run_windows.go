package callback

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// drainGrace is how long a descendant can hold a pipe open. Pipes on Windows
// cannot be read without blocking.
const drainGrace = 250 * time.Millisecond

func isolate(*exec.Cmd) {}

func killGroup(process *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Pid)).Run()
	_ = process.Kill()
}

// collect copies a pipe to w. Call finish once the child has exited.
func collect(pipe *os.File, w io.Writer) (finish func()) {
	done := make(chan struct{})
	go func() {
		_, _ = io.Copy(w, pipe)
		close(done)
	}()
	return func() {
		timer := time.AfterFunc(drainGrace, func() { pipe.Close() })
		defer timer.Stop()
		<-done
	}
}
