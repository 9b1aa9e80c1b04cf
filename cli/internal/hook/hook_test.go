//go:build unix

package hook_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/claude"
	"github.com/lifeloop-dev/lifeloop/cli/internal/hook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

const (
	started   = `{"session_id": "s", "hook_event_name": "SessionStart", "source": "startup"}`
	compacted = `{"session_id": "s", "hook_event_name": "SessionStart", "source": "compact"}`
)

func prompt(id string) string {
	return `{"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt_id": "` + id + `"}`
}

// install returns the options for a text client that runs a shell script.
func install(t *testing.T, script string, events ...contract.Event) hook.Options {
	dir := t.TempDir()
	t.Setenv("CLAUDE_PROJECT_DIR", dir)
	profile, err := json.Marshal(profiles.Profile{
		SchemaVersion: profiles.SchemaVersion, ID: "notes", Protocol: profiles.ProtocolText,
		Command: []string{"sh", "-c", script}, Events: events, TimeoutMS: 60_000,
	})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.json"), profile, 0o600))
	return hook.Options{Adapter: claude.Adapter(), Profile: "notes.json", Store: ledger.Store{Dir: t.TempDir()}, Err: io.Discard}
}

func answer(t *testing.T, opts hook.Options, input string) string {
	var out bytes.Buffer
	opts.In, opts.Out = strings.NewReader(input), &out
	require.NoError(t, hook.Run(opts))
	return out.String()
}

func statuses(t *testing.T, opts hook.Options) string {
	var words []string
	for entry, err := range opts.Store.Session("claude", "s").Entries() {
		require.NoError(t, err)
		words = append(words, string(entry.Receipt.Status))
	}
	return strings.Join(words, " ")
}

func TestASummaryIsCutAndWaitsForAClientThatFailed(t *testing.T) {
	opts := install(t, "")
	dir := os.Getenv("CLAUDE_PROJECT_DIR")
	profile := `{"schema_version": "lifeloop.profile.v1", "id": "notes", "wire": "lifeloop.v0.4", "protocol": "text",
		"events": ["context.compacted"], "command": ["sh", "-c", "test -e got; seen=$?; cat > got; exit $seen"]}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.json"), []byte(profile), 0o600))
	told := func(input string) string {
		answer(t, opts, input)
		got, err := os.ReadFile(filepath.Join(dir, "got"))
		require.NoError(t, err)
		var envelope contract.DispatchEnvelope
		require.NoError(t, json.Unmarshal(got, &envelope))
		facts, err := envelope.Request.Facts()
		require.NoError(t, err)
		return facts.Message
	}
	want := strings.Repeat("é", contract.MaxTextBytes/2)
	answer(t, opts, started)
	answer(t, opts, `{"session_id": "s", "hook_event_name": "SubagentStop", "agent_id": "a", "last_assistant_message": "<summary>`+want+`é</summary>"}`)
	assert.Equal(t, want, told(compacted))
	assert.Equal(t, want, told(prompt("1")))
	assert.Equal(t, "failed observed", statuses(t, opts))
	assert.Empty(t, told(compacted), "the next compaction has no summariser")

	stale := `{"session_id": "s", "hook_event_name": "SubagentStop", "agent_id": "b", "last_assistant_message": "<summary>stale</summary>"}`
	answer(t, opts, stale)
	answer(t, opts, prompt("2"))
	assert.Empty(t, told(compacted), "that compaction was given up")

	answer(t, opts, prompt("3"))
	answer(t, opts, stale)
	require.NoError(t, os.Remove(filepath.Join(dir, "got")))
	assert.Equal(t, "stale", told(compacted))
	// The same bytes again would count as one call that was made twice.
	assert.Empty(t, told(strings.Replace(compacted, "{", `{"prompt_id": "4", `, 1)), "the client missed the one before")
}

func TestInputOnAPipeThatStaysOpen(t *testing.T) {
	for sent, want := range map[string]string{started: "", started[:20]: "stdin gave 20 bytes and then nothing", "": "stdin gave 0 bytes"} {
		opts := install(t, "echo hello", contract.EventSessionStarted)
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		defer writer.Close()
		_, err = writer.WriteString(sent)
		require.NoError(t, err)
		var out bytes.Buffer
		opts.In, opts.Out = reader, &out
		if err := hook.Run(opts); want == "" {
			require.NoError(t, err)
			assert.Contains(t, out.String(), "hello")
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestInputPastTheLimitIsRefused(t *testing.T) {
	opts := install(t, "true", contract.EventSessionStarted)
	opts.In = strings.NewReader(`{"prompt": "` + strings.Repeat("x", native.MaxInputBytes))
	assert.ErrorContains(t, hook.Run(opts), "over the limit of 64 MiB")
}

func TestAPanicIsAnError(t *testing.T) {
	opts := install(t, "true", contract.EventSessionStarted)
	opts.In, opts.Adapter.Render = strings.NewReader(started), nil
	assert.ErrorContains(t, hook.Run(opts), "internal error")
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestAnAnswerThatIsNotTakenIsNotDeliveredAndIsOwed(t *testing.T) {
	opts := install(t, "echo standing", contract.EventSessionStarted)
	opts.In, opts.Out = strings.NewReader(started), closedPipe{}
	require.NoError(t, hook.Run(opts))
	assert.Contains(t, answer(t, opts, prompt("a")), "standing")
	assert.Empty(t, answer(t, opts, prompt("b")))
	assert.Equal(t, "failed delivered", statuses(t, opts))
}

func TestAHarnessThatForgetsIsToldAgain(t *testing.T) {
	opts := install(t, `echo x >> calls; echo "$LIFELOOP_EVENT-$(wc -l < calls | tr -d ' ')"`,
		contract.EventSessionStarted, contract.EventContextCompacted, contract.EventFrameOpening)
	opts.Adapter.Forgets = true
	answer(t, opts, started)

	first := answer(t, opts, prompt("a"))
	assert.Regexp(t, "session.started-1.*frame.opening-2", first)
	assert.Equal(t, first, answer(t, opts, prompt("a")), "a retry")

	second := answer(t, opts, prompt("b"))
	assert.Regexp(t, "session.started-1.*frame.opening-3", second)
	assert.NotContains(t, second, "frame.opening-2")

	answer(t, opts, compacted)
	third := answer(t, opts, prompt("c"))
	assert.Regexp(t, "context.compacted-4.*frame.opening-5", third)
	assert.NotContains(t, third, "session.started")
}

func TestDamagedStateIsReportedAndNewerStateIsKept(t *testing.T) {
	for stored, want := range map[string]string{"{garbled": "started afresh", `{"v": 99, "stream": 1}`: "newer lifeloop"} {
		opts := install(t, "echo hello", contract.EventSessionStarted)
		dir := opts.Store.Session("claude", "s").Dir()
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.state"), []byte(stored), 0o600))
		assert.Regexp(t, "hello.*"+want, answer(t, opts, started))
		assert.Equal(t, "delivered degraded", statuses(t, opts))
		after, err := os.ReadFile(filepath.Join(dir, "notes.state"))
		require.NoError(t, err)
		assert.Equal(t, want == "newer lifeloop", string(after) == stored)
	}
}

func TestAToolsFolderDoesNotMoveTheClient(t *testing.T) {
	opts := install(t, "touch called", contract.EventSessionStarted)
	project := os.Getenv("CLAUDE_PROJECT_DIR")
	t.Chdir(project)
	opts.Profile, opts.Adapter.Root = filepath.Join(project, opts.Profile), nil
	decode := opts.Adapter.Decode
	opts.Adapter.Decode = func(input []byte, getenv func(string) string) (harness.Call, error) {
		call, err := decode(input, getenv)
		call.Cwd, call.Roams = t.TempDir(), true
		return call, err
	}
	answer(t, opts, started)
	assert.FileExists(t, filepath.Join(project, "called"))
}
