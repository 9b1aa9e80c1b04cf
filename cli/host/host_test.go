package host_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lifeloop-dev/lifeloop/cli/host"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

const start = `{"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}`

func lookup(t *testing.T, id string) *host.Harness {
	harness, err := host.Lookup(id)
	require.NoError(t, err)
	return harness
}

func decode(t *testing.T, id, input string) *host.Call {
	call, err := lookup(t, id).Decode(strings.NewReader(input))
	require.NoError(t, err)
	return call
}

// saying returns a client that gives some text at an event.
func saying(event contract.Event, text func() string) host.Client {
	return host.Client{
		Profile: &profiles.Profile{ID: "c", Events: []contract.Event{event}},
		Call: func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return contract.NewResponse(contract.NewPayload("c", "p", "note", text(), contract.PlacementDeveloperEquivalentFrame)), nil
		},
	}
}

func hello() string { return "hello" }

func TestErrorsCanBeMatched(t *testing.T) {
	_, err := host.Lookup("claud")
	assert.ErrorIs(t, err, host.ErrUnknownHarness)
	assert.ErrorContains(t, err, `did you mean "claude"`)

	claude := lookup(t, "claude")
	for _, input := range []string{"", "[]", "{", "{}", `{"hook_event_name": "Stop"}`} {
		_, err = claude.Decode(strings.NewReader(input))
		assert.ErrorIs(t, err, contract.ErrUnreadable, input)
	}
	_, err = claude.Pressure("testdata/gone")
	assert.ErrorIs(t, err, contract.ErrUnreadable)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = lookup(t, "hermes").Pressure("testdata/session.jsonl")
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = claude.Preview(host.PreviewOptions{Profiles: []string{"testdata/gone"}})
	assert.ErrorIs(t, err, contract.ErrUnreadable)

	call, client := decode(t, "claude", "\ufeff"+start), saying("session.begun", hello)
	_, err = call.Answer(t.Context(), host.Client{}, nil)
	assert.Error(t, err)
	_, err = call.Answer(t.Context(), client, nil)
	assert.ErrorContains(t, err, "events[0]")
	client.Profile.Wait = new(false)
	_, err = call.Answer(t.Context(), client, nil)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestZeroValuesGiveErrors(t *testing.T) {
	var harness host.Harness
	_, err := harness.Decode(strings.NewReader(start))
	assert.ErrorContains(t, err, "Lookup")
	_, err = harness.Pressure("testdata/session.jsonl")
	assert.ErrorContains(t, err, "Lookup")
	_, err = harness.Preview(host.PreviewOptions{Profiles: []string{"testdata/notes.json"}})
	assert.ErrorContains(t, err, "Lookup")

	call := host.Call{Hook: "SessionStart", SessionID: "s"}
	_, err = call.Answer(t.Context(), saying(contract.EventSessionStarted, hello), nil)
	assert.ErrorContains(t, err, "Decode")
	_, _, err = call.Events(nil)
	assert.ErrorContains(t, err, "Decode")
}

func TestUTF16Input(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(start)
	require.NoError(t, err)
	assert.Equal(t, "SessionStart", decode(t, "claude", wide).Hook)
}

func TestRequestsNameTheProject(t *testing.T) {
	site, named := newSite(t), t.TempDir()
	t.Chdir(site.root)
	t.Setenv("CLAUDE_PROJECT_DIR", named)
	cwd, err := json.Marshal(site.project)
	require.NoError(t, err)
	for _, test := range []struct{ id, hook, project, want string }{
		{"hermes", "pre_llm_call", "", site.project},
		{"hermes", "pre_llm_call", "other", filepath.Join(site.root, "other")},
		{"claude", "SessionStart", "", named},
	} {
		var facts contract.Facts
		client := saying(contract.EventSessionStarted, hello)
		client.Project = test.project
		client.Call = func(_ context.Context, envelope *contract.DispatchEnvelope) (_ *contract.CallbackResponse, err error) {
			facts, err = envelope.Request.Facts()
			return nil, err
		}
		input := `{"hook_event_name": "` + test.hook + `", "session_id": "s", "cwd": ` + string(cwd) + `}`
		_, err := decode(t, test.id, input).Answer(t.Context(), client, nil)
		require.NoError(t, err)
		assert.Equal(t, test.want, facts.ProjectDir, test)
	}
}

func TestALateClientIsToldTheFix(t *testing.T) {
	client := saying(contract.EventSessionStarted, hello)
	client.Profile.TimeoutMS = 200
	client.Call = func(ctx context.Context, _ *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	answer, err := decode(t, "claude", start).Answer(t.Context(), client, nil)
	require.NoError(t, err)
	assert.Equal(t, "timeout", answer.Receipts[0].Warnings[0].Code)
	assert.Contains(t, answer.Receipts[0].Warnings[0].Message, "timeout_ms")
}

// The sample is never rewritten: hosts have stored such states.
func TestAStoredStateStillOpens(t *testing.T) {
	state, err := os.ReadFile("testdata/state-v1.json")
	require.NoError(t, err)
	// The transcript lacks the standing context, so the stored copy is sent again.
	client, said := saying(contract.EventSessionStarted, func() string { return "asked again" }), ""
	transcript := filepath.Join(t.TempDir(), "s.jsonl")
	require.NoError(t, os.WriteFile(transcript, []byte(`{"type": "user", "uuid": "u1", "parentUuid": null, "message": {"role": "user", "content": "Hi."}}`+"\n"), 0o600))
	for _, prompt := range []string{"Hi.", "Again."} {
		input, err := json.Marshal(map[string]string{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt, "transcript_path": transcript})
		require.NoError(t, err)
		answer, err := decode(t, "claude", string(input)).Answer(t.Context(), client, state)
		require.NoError(t, err)
		state, said = answer.States["s"], said+string(answer.Output)
	}
	assert.Contains(t, said, "hello")
	assert.NotContains(t, said, "asked again")
}

func TestPreviewRefuses(t *testing.T) {
	site, claude := newSite(t), lookup(t, "claude")
	names := []string{"talk.json"}
	for want, options := range map[string]host.PreviewOptions{
		"give Profiles":        {},
		"the project: ":        {Profiles: names, Project: "testdata/gone"},
		"not a folder":         {Profiles: names, Project: "testdata/notes.json"},
		"unknown shell":        {Profiles: names, Shell: "fish"},
		"unknown claude scope": {Profiles: names, Scope: "team"},
		"cannot carry":         {Profiles: names, Scope: "plugin", StateDir: "state"},
	} {
		_, err := claude.Preview(options)
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, os.Mkdir(filepath.Join(site.project, ".claude"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(site.project, ".claude", "settings.json"), []byte("{"), 0o600))
	_, err := claude.Preview(host.PreviewOptions{Project: site.project, Profiles: names})
	refused, ok := errors.AsType[*host.MergeError](err)
	require.True(t, ok, err)
	assert.Contains(t, refused.Snippet, "SessionStart")
}

func TestAnEmptyFileIsNotAMissingOne(t *testing.T) {
	site, claude := newSite(t), lookup(t, "claude")
	require.NoError(t, os.Mkdir(filepath.Join(site.project, ".claude"), 0o700))
	var contents []byte
	for _, remove := range []bool{false, true} {
		require.NoError(t, os.WriteFile(filepath.Join(site.project, ".claude", "settings.json"), contents, 0o600))
		plan, err := claude.Preview(host.PreviewOptions{Project: site.project, Profiles: []string{"talk.json"}, Remove: remove})
		require.NoError(t, err)
		require.Len(t, plan.Files, 1)
		assert.NotNil(t, plan.Files[0].Old)
		contents = plan.Files[0].New
	}
	assert.Equal(t, []byte{}, contents)
}

func TestWhatIsNotSentHasAReceipt(t *testing.T) {
	for code, test := range map[string]struct {
		input  string
		client host.Client
	}{
		"payload_too_large":     {start, saying(contract.EventSessionStarted, func() string { return strings.Repeat("hello", 9000) })},
		"placement_unavailable": {`{"hook_event_name": "SessionEnd", "session_id": "s"}`, saying(contract.EventSessionEnded, hello)},
		"internal_error":        {start, saying(contract.EventSessionStarted, func() string { panic("oops") })},
		"unknown_hook":          {`{"hook_event_name": "Later", "session_id": "s"}`, saying(contract.EventSessionStarted, hello)},
	} {
		answer, err := decode(t, "claude", test.input).Answer(t.Context(), test.client, nil)
		require.NoError(t, err)
		assert.NotContains(t, string(answer.Output), "hello")
		require.Len(t, answer.Receipts, 1, code)
		assert.Equal(t, code, answer.Receipts[0].Warnings[0].Code)
	}
}

func TestUnusableStateStillDelivers(t *testing.T) {
	for state, replaced := range map[string]bool{"{": true, `{"v": 1, "host": 7}`: true, `{"v": 99}`: false, `{"v": 1, "host": {"context": {"v": 99}}}`: false} {
		answer, err := decode(t, "claude", start).Answer(t.Context(), saying(contract.EventSessionStarted, hello), []byte(state))
		require.NoError(t, err)
		assert.Contains(t, string(answer.Output), "hello")
		assert.Equal(t, contract.EventCapabilityDegraded, answer.Receipts[len(answer.Receipts)-1].Event)
		assert.Equal(t, replaced, answer.States["s"] != nil, state)
	}
}

func TestAnnouncedSubagentRaisesNothing(t *testing.T) {
	t.Setenv("HERMES_HOME", t.TempDir())
	_, states, err := decode(t, "hermes", `{"hook_event_name": "subagent_start", "session_id": "s", "extra": {"parent_session_id": "s", "child_session_id": "kid"}}`).Events(nil)
	require.NoError(t, err)
	call := decode(t, "hermes", `{"hook_event_name": "pre_llm_call", "session_id": "kid", "extra": {"user_message": "Hi."}}`)
	announced, _, err := call.Events(states["kid"])
	require.NoError(t, err)
	alone, _, err := call.Events(nil)
	require.NoError(t, err)
	assert.Empty(t, announced)
	assert.NotEmpty(t, alone)
}

func TestGoroutinesShareACall(t *testing.T) {
	call, client := decode(t, "claude", start), saying(contract.EventSessionStarted, hello)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if answer, err := call.Answer(t.Context(), client, nil); assert.NoError(t, err) {
				assert.Contains(t, string(answer.Output), "hello")
			}
		})
	}
	all.Wait()
}

// These change the process as they start, or are only the command's.
func TestImportsLeaveTheProcessAlone(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("it needs the go command")
	}
	imports, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, `internal/(headstart|ledger)|spf13|segmentio`, string(imports))
}
