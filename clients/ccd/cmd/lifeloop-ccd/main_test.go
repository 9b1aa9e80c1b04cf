package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const asProgram = "LIFELOOP_CCD_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func newProject(t *testing.T) *handoff.Store {
	t.Helper()
	t.Setenv(asProgram, "1")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv("LIFELOOP_STATE_DIR", t.TempDir())
	t.Chdir(projectDir(t))
	store, err := handoff.Open(".")
	require.NoError(t, err)
	return store
}

// opening returns a process that records a prompt in a session of its own. For
// odd n it carries a payload, and so rewrites the store instead of appending.
func opening(n int) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, "callback")
	payloads := []contract.PayloadEnvelope{}
	if n%2 != 0 {
		payloads = append(payloads, contract.NewPayload("ccd", "p", "instruction_frame", "a note", contract.PlacementReceiptOnly))
	}
	list, _ := json.Marshal(payloads)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"schema_version":"lifeloop.v0.2","request":{
		"schema_version":"lifeloop.v0.2","event":"frame.opening","event_id":"e","invocation_id":"i",
		"adapter_id":"claude","adapter_version":"0.1.0","integration_mode":"native_hook","harness_session_id":"%d",
		"frame_context":{"frame_id":"f","frame_class":"top_level"},"metadata":{"prompt":"prompt %[1]d"}},"payloads":%s}`, n, list))
	return cmd
}

func prompts(t *testing.T, store *handoff.Store) (texts []string) {
	t.Helper()
	h, err := store.Load()
	require.NoError(t, err)
	for _, turn := range h.Turns {
		texts = append(texts, turn.Prompt)
	}
	return texts
}

func TestParallelSessionsLoseNothing(t *testing.T) {
	store := newProject(t)
	var want []string
	for round := range 4 {
		var writers sync.WaitGroup
		for n := round * 10; n < round*10+10; n++ {
			want = append(want, fmt.Sprint("prompt ", n))
			writers.Go(func() { assert.NoError(t, opening(n).Run()) })
		}
		writers.Wait()
		assert.ElementsMatch(t, want, prompts(t, store))
	}
}

func TestKilledWritersSpoilNothing(t *testing.T) {
	store := newProject(t)
	began := time.Now()
	require.NoError(t, opening(0).Run())
	life := time.Since(began)

	// The kills are spread over a writer's life, however fast this machine is.
	const rounds = 90
	for n := 1; n <= rounds; n++ {
		before := prompts(t, store)
		cmd := opening(n)
		require.NoError(t, cmd.Start())
		time.Sleep(life * time.Duration(n) / rounds)
		require.NoError(t, cmd.Process.Kill())
		finished := cmd.Wait() == nil
		if after := prompts(t, store); finished || !assert.ObjectsAreEqual(before, after) {
			before = append(before, fmt.Sprint("prompt ", n))
			require.Equal(t, before, after)
		}
	}

	require.NoError(t, opening(-1).Run())
	assert.Contains(t, prompts(t, store), "prompt -1")
	files, err := filepath.Glob(filepath.Join(os.Getenv("LIFELOOP_STATE_DIR"), "clients/ccd/*/*"))
	require.NoError(t, err)
	assert.Len(t, files, 2, "the handoff and its lock")
}

// projectDir returns a project of its own, even if a work tree holds TMPDIR.
func projectDir(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	return dir
}
