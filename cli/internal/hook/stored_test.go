//go:build unix

package hook_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/openclaw"
	"github.com/lifeloop-dev/lifeloop/cli/internal/hook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/invoke"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// The sample is a state folder that a release wrote. It is never regenerated:
// a new format gets a sample beside it.
func withSample(t *testing.T, opts hook.Options) hook.Options {
	require.NoError(t, os.CopyFS(opts.Store.Dir, os.DirFS("testdata/stored/v1")))
	return opts
}

func TestStoredLedgersOpenWhole(t *testing.T) {
	sessions, err := withSample(t, install(t, "")).Store.Sessions()
	require.NoError(t, err)
	require.Len(t, sessions, 3)
	for _, session := range sessions {
		files, _ := filepath.Glob(filepath.Join(session.Dir(), "*.jsonl"))
		stored, err := os.ReadFile(files[0])
		require.NoError(t, err)
		lines := strings.Split(strings.TrimSpace(string(stored)), "\n")
		for entry, err := range session.Entries() {
			require.NoError(t, err)
			read, err := json.Marshal(entry)
			require.NoError(t, err)
			assert.JSONEq(t, lines[0], string(read))
			lines = lines[1:]
		}
		assert.Empty(t, lines)
	}
}

func TestAStoredSessionGoesOn(t *testing.T) {
	opts := withSample(t, install(t, `{ cat; echo; } >> requests; echo standing`, contract.EventSessionStarted, contract.EventFrameEnded))
	assert.Empty(t, answer(t, opts, `{"session_id": "s", "hook_event_name": "Stop", "prompt_id": "b"}`), "the user has had this notice")
	assert.Empty(t, answer(t, opts, `{"session_id": "s", "hook_event_name": "SessionStart", "source": "resume"}`), "the model has this context")
	assert.Equal(t, "delivered degraded observed degraded degraded skipped", statuses(t, opts))
	requests, err := os.ReadFile(filepath.Join(os.Getenv("CLAUDE_PROJECT_DIR"), "requests"))
	require.NoError(t, err)
	assert.Regexp(t, `"frame_id":"c","parent_frame_id":"b".*"outcome":"abandoned"`, string(requests))
}

func TestStoredContextIsRepeated(t *testing.T) {
	opts := withSample(t, install(t, "false", contract.EventSessionStarted))
	opts.Adapter, opts.Profile = openclaw.Adapter(), filepath.Join(os.Getenv("CLAUDE_PROJECT_DIR"), opts.Profile)
	assert.Contains(t, answer(t, opts, `{"schema_version": "lifeloop.bridge.v1", "hook": "before_prompt_build", "session_id": "s", "frame_id": "next"}`), "standing")
}

func TestAStoredKeyIsReplayed(t *testing.T) {
	store := withSample(t, install(t, "")).Store
	result, err := invoke.Run(t.Context(), store, &profiles.Profile{ID: "quiet", Command: []string{"false"}}, "", &contract.DispatchEnvelope{
		SchemaVersion: contract.SchemaVersion,
		Request: contract.CallbackRequest{
			SchemaVersion: contract.SchemaVersion, Event: contract.EventSupervisorTick, EventID: "e", AdapterID: "claude", AdapterVersion: "0.1.0",
			IntegrationMode: contract.ModeNativeHook, InvocationID: "later", HarnessSessionID: "s", IdempotencyKey: "key",
		},
	})
	require.NoError(t, err)
	assert.True(t, result.Replayed)
	assert.Equal(t, uint64(3), *result.Receipt.Sequence)
}
