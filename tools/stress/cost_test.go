//go:build stress && linux

package stress_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// megabyte is the unit of the caps.
const megabyte = 1 << 20

// meterVariable makes this binary a [meter], and names the file for its figures.
const meterVariable = "STRESS_METER"

// A cost is what a command used, with the children that it waited for.
type cost struct {
	PeakBytes int64 // of the largest process
	CPU       time.Duration
	Exit      int
}

// An outcome is a finished command's cost and output.
type outcome struct {
	cost
	Stdout, Stderr string
}

// capped runs a command on an input of that many bytes, and fails the test if it
// takes more memory than five times the input plus 20 MB, or more than linear
// time. It counts CPU time, which a busy machine does not stretch.
func (p project) capped(inputBytes int, cmd *exec.Cmd) outcome {
	p.Helper()
	return p.within(cost{
		PeakBytes: 5*int64(inputBytes) + 20*megabyte,
		CPU:       2*time.Second + time.Duration(inputBytes/megabyte)*250*time.Millisecond,
	}, cmd)
}

// within is like capped, for limits of the caller's. A command that goes far
// past them is killed, so that a fault cannot take the machine with it.
func (p project) within(limit cost, cmd *exec.Cmd) outcome {
	p.Helper()
	name := fmt.Sprintf("%.200s", cmd)
	self, err := os.Executable()
	require.NoError(p, err)
	figures := filepath.Join(p.TempDir(), "cost.json")
	guard := fmt.Sprintf(`ulimit -t %d; ulimit -d %d; exec "$@"`, limit.CPU/time.Second+2, (2*limit.PeakBytes+500*megabyte)>>10)
	cmd.Path, cmd.Args = self, append([]string{self, "/bin/sh", "-c", guard, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Env = append(cmd.Environ(), meterVariable+"="+figures)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(p, cmd.Run(), "%s: %.2000s", name, &stderr)

	result := outcome{Stdout: stdout.String(), Stderr: stderr.String()}
	data, err := os.ReadFile(figures)
	require.NoError(p, err)
	require.NoError(p, json.Unmarshal(data, &result.cost))
	p.Logf("%.1f of %.1f MB, %.2f of %.2f s of CPU: %s",
		float64(result.PeakBytes)/megabyte, float64(limit.PeakBytes)/megabyte, result.CPU.Seconds(), limit.CPU.Seconds(), name)
	assert.LessOrEqual(p, result.PeakBytes, limit.PeakBytes, "peak memory of %s", name)
	assert.LessOrEqual(p, result.CPU, limit.CPU, "CPU time of %s", name)
	assert.NotContains(p, fmt.Sprintf("%.2000s", &stderr), "fatal error", name)
	return result
}

// meter runs its arguments and writes their cost. It is a process of its own,
// since Linux starts a child's peak memory at its parent's, and tests hold large inputs.
func meter(figures string) {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	state := cmd.ProcessState
	data, err := json.Marshal(cost{state.SysUsage().(*syscall.Rusage).Maxrss << 10, state.UserTime() + state.SystemTime(), state.ExitCode()})
	if err == nil {
		err = os.WriteFile(figures, data, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func TestTheMeterCountsOnlyTheCommand(t *testing.T) {
	p := newProject(t)
	held := bytes.Repeat([]byte("x"), 60*megabyte)
	assert.Equal(t, 3, p.capped(0, p.command("sh", "-c", "exit 3")).Exit)
	large := p.capped(len(held), p.command("dd", "if=/dev/zero", "of=/dev/null", "bs=60M", "count=1"))
	assert.Greater(t, large.PeakBytes, int64(len(held)))
}
