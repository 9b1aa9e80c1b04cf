package process

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestTheDeadlineCoversAStartThatHangs(t *testing.T) {
	// The thread that forks keeps its processor, and a collection would wait for it.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	program := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
	file, err := os.Open(program)
	require.NoError(t, err)
	defer file.Close()
	// An exec waits for a lease on its file, as it does for a stalled file server.
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		t.Skip("no leases here:", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil && len(childrenBeforeExec()) == 0 {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	result, err := Run(ctx, exec.Command(program), Options{})
	assert.Nil(t, result)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Eventually(t, func() bool { return len(childrenBeforeExec()) == 0 }, 20*time.Second, time.Millisecond)
}
