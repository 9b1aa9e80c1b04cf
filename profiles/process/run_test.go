//go:build unix

package process_test

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

func run(t *testing.T, script string, options process.Options) (*process.Result, error) {
	return process.Run(t.Context(), &exec.Cmd{Args: []string{"sh", "-c", script}}, options)
}

func TestOutputAfterTheExitIsKept(t *testing.T) {
	// The descendant prints only once its parent has gone.
	const later = "(while kill -0 $$ 2>/dev/null; do :; done; echo out; echo err >&2) & "
	result, err := run(t, later+"exit 3", process.Options{})
	assert.EqualError(t, err, "exit status 3")
	assert.Equal(t, &process.Result{Stdout: []byte("out\n"), Stderr: []byte("err\n")}, result)
}

func TestOnlyStdoutCountsAsLeftOpen(t *testing.T) {
	for script, want := range map[string]bool{"sleep 60 & echo $!": true, "sleep 60 >/dev/null & echo $!": false} {
		result, err := run(t, script, process.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, result.LeftOpen, script)
		pid, err := strconv.Atoi(strings.TrimSpace(string(result.Stdout)))
		require.NoError(t, err)
		assert.NoError(t, syscall.Kill(pid, syscall.SIGKILL), "the descendant was still running")
	}
}

func TestAFloodIsStopped(t *testing.T) {
	for _, script := range []string{"yes", "yes >&2"} {
		_, err := run(t, script, process.Options{})
		assert.ErrorIs(t, err, process.ErrOverflow, script)
	}
	result, err := run(t, "head -c 17000000 /dev/zero >&2; echo end >&2", process.Options{StderrTail: 4})
	require.NoError(t, err)
	assert.Equal(t, "end\n", string(result.Stderr))
}
