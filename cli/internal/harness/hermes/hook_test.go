package hermes

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// constructed makes an input after Hermes's source. None here was captured.
func constructed(hook, sessionID, extra string) []byte {
	return fmt.Appendf(nil, `{"hook_event_name": %q, "tool_name": null, "session_id": %q, "cwd": "/p", "extra": {%s}}`, hook, sessionID, extra)
}

type variables map[string]string

func (v variables) get(name string) string { return v[name] }

func mustDecode(t *testing.T, hook, sessionID, extra string) harness.Call {
	t.Helper()
	call, err := decode(constructed(hook, sessionID, extra), variables{homeVariable: t.TempDir()}.get)
	require.NoError(t, err)
	return call
}

var signalTests = []struct {
	hook, extra string
	want        session.Signal
}{
	{"on_session_start", ``, session.Signal{Kind: session.Start, Source: contract.SourceStartup}},
	{"on_session_reset", ``, session.Signal{Kind: session.Start, Source: contract.SourceClear}},
	{"pre_llm_call", `"turn_id": "t", "user_message": "Hi.", "is_first_turn": true`, session.Signal{Kind: session.Open, ID: "t", Prompt: "Hi."}},
	{"pre_llm_call", `"is_first_turn": false, "user_message": null, "conversation_history": null`, session.Signal{Kind: session.Open, Source: contract.SourceResume}},
	{"pre_llm_call", `"user_message": [{"text": "A"}, {"image_url": {"url": "data:"}}, 1, {"text": "B"}]`, session.Signal{Kind: session.Open, Prompt: "A\nB"}},
	{"post_llm_call", `"turn_id": "t", "assistant_response": "Done."`, session.Signal{Kind: session.Close, ID: "t", Reply: "Done."}},
	{"on_session_end", `"turn_id": "t", "completed": true`, session.Signal{Kind: session.Close, ID: "t", Outcome: contract.OutcomeCompleted}},
	{"on_session_end", `"turn_id": "t", "completed": false`, session.Signal{Kind: session.Close, ID: "t", Outcome: contract.OutcomeFailed}},
	{"on_session_end", `"completed": false, "interrupted": true`, session.Signal{Kind: session.Close, Echo: true, Outcome: contract.OutcomeInterrupted}},
	{"on_session_finalize", ``, session.Signal{Kind: session.End}},
	{"subagent_start", `"parent_turn_id": "t", "child_session_id": "c", "child_goal": "Look."`, session.Signal{Kind: session.Open, ID: "c", Subcall: true, ParentID: "t", Prompt: "Look."}},
	{"subagent_stop", `"child_session_id": "c", "child_status": "error", "child_summary": null`, session.Signal{Kind: session.Close, ID: "c", Subcall: true, Outcome: contract.OutcomeFailed}},
}

func TestSignals(t *testing.T) {
	for _, test := range signalTests {
		assert.Equal(t, []session.Signal{test.want}, mustDecode(t, test.hook, "s", test.extra).Signals, "%s %s", test.hook, test.extra)
	}
}

func TestSelfTests(t *testing.T) {
	for _, id := range []string{"test-session", "parent-sess", ""} {
		assert.True(t, mustDecode(t, "subagent_stop", id, ``).SelfTest, id)
	}
	call := mustDecode(t, "on_session_finalize", "", `"old_session_id": "s"`)
	assert.False(t, call.SelfTest)
	assert.Equal(t, "s", call.SessionID)
}

func TestUsage(t *testing.T) {
	call := mustDecode(t, "post_api_request", "s", `"turn_id": "t", "model": "m", "context_length": 900, "usage": {"input_tokens": 1, "prompt_tokens": 70}`)
	assert.Equal(t, &session.Usage{Model: "m", Tokens: 70, Window: 900, CompactsAt: 765}, call.Usage)
	assert.Equal(t, "t", call.UsageFrame)
	assert.Nil(t, mustDecode(t, "post_api_request", "s", `"usage": null, "context_length": 900`).Usage)
}

func TestCompaction(t *testing.T) {
	id := func(messages string) string {
		signal := mustDecode(t, "pre_llm_call", "s", `"conversation_history": [`+messages+`]`).Signals[0]
		assert.Equal(t, signal.ID != "", signal.Kind == session.Compacted)
		return signal.ID
	}
	const one = `{"role": "user", "content": "[CONTEXT COMPACTION] \"Quoted\" one."}`
	assert.NotEmpty(t, id(one))
	assert.Equal(t, id(one), id(one+`, {"role": "user", "content": "More."}`))
	assert.Equal(t, id(one), id(`{"content":[{"text":"[CONTEXT COMPACTION] \"Quoted\" one."}]}`))
	assert.NotEqual(t, id(one), id(strings.Replace(one, "one", "two", 1)))
	assert.Empty(t, id(`{"role": "user", "content": "What is [CONTEXT COMPACTION]?"}`))
	assert.Empty(t, id(`{"role": "tool", "content": "{\"content\": \"[CONTEXT COMPACTION]\"}"}`), "a file that was read")

	const merged = `[END OF PRIOR CONTEXT \u2014 COMPACTION SUMMARY BELOW]\n\n[CONTEXT COMPACTION] \"Quoted\" one.`
	assert.Equal(t, id(one), id(`{"content": "[PRIOR CONTEXT \u2014 for reference]\nSay \"[CONTEXT COMPACTION\".\n\n`+merged+`"}`))
	assert.Equal(t, id(one), id(`{"content": [{"text": "Hi."}, {"text": "\n\n`+merged+`"}]}`))
	assert.Empty(t, id(`{"content": "The log says `+merged+`"}`))
}

func TestHistory(t *testing.T) {
	walk := func(history string) (texts []string, err error) {
		err = mustDecode(t, "pre_llm_call", "s", `"conversation_history": `+history).History(func(item session.Item) bool {
			texts = append(texts, item.Injected...)
			return len(texts) < 2
		})
		return texts, err
	}
	const sent = `{"role": "user", "content": "Hi.", "api_content": "\"Hi\\\" {\"payloads\":%d"}`
	for history, want := range map[string][]string{
		`[]`: nil,
		`[{"role": "user", "content": [{"image_url": {}}]}]`:           nil,
		`[{"role": "tool", "content": "{\"payloads\":1"}]`:             nil,
		`[{"role": "user", "content": [{"text": "{\"payloads\":1"}]}]`: {`{"payloads":1`},
		fmt.Sprintf("["+sent+","+sent+","+sent+"]", 1, 2, 3):           {`"Hi\" {"payloads":3`, `"Hi\" {"payloads":2`},
	} {
		texts, err := walk(history)
		require.NoError(t, err)
		assert.Equal(t, want, texts, history)
	}
	_, err := walk(`{"messages": []}`)
	require.ErrorContains(t, err, "not a list")
	assert.Nil(t, mustDecode(t, "pre_llm_call", "s", `"conversation_history": null`).History)
}

func TestCompactionPoint(t *testing.T) {
	for _, test := range []struct {
		config       string
		window, want uint64
	}{
		{"", 1_000_000, 500_000},
		{"", 200_000, 150_000},
		{"", 80_000, 64_000},
		{"", 0, 0},
		{"compression: {threshold: 0.25}", 1_000_000, 250_000},
		{"compression: {threshold: 0.25}", 200_000, 150_000},
		{"\ufeffmodel: big-2\r\ncompression:\r\n  threshold_tokens: 30000 # early\r\n", 200_000, 30_000},
		{"compression: {model_thresholds: {big: 0.75, big-2: 0.125, big-22: 0.9}}", 1_000_000, 125_000},
		{"model: {context_length: 300000, max_tokens: 100000}", 0, 150_000},
		{"compression: {enabled: false}", 200_000, 0},
		{"compression: [", 200_000, 150_000},
	} {
		home := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(test.config), 0o600))
		extra := fmt.Sprintf(`"model": "a/big-2", "context_length": %d, "usage": {"prompt_tokens": 70}`, test.window)
		call, err := decode(constructed("post_api_request", "s", extra), variables{homeVariable: home}.get)
		require.NoError(t, err)
		assert.Equal(t, test.want, call.Usage.CompactsAt, test)
		assert.Equal(t, test.config == "compression: [", call.Usage.Unread != "", test)
	}
}

func TestWorkingFolder(t *testing.T) {
	dir := t.TempDir()
	for _, test := range []struct{ dir, backend, want string }{
		{dir, "", dir}, {dir, "local", dir}, {dir, "docker", "/p"}, {".", "", "/p"}, {filepath.Join(dir, "gone"), "", "/p"},
	} {
		call, err := decode(constructed("pre_llm_call", "s", ""), variables{"TERMINAL_CWD": test.dir, "TERMINAL_ENV": test.backend}.get)
		require.NoError(t, err)
		assert.Equal(t, test.want, call.Cwd, test)
	}
}

func largeInput() []byte {
	message := `{"role": "tool", "content": "` + strings.Repeat(`a line\n`, 100) + `"}, `
	return constructed("pre_llm_call", "s", `"user_message": [{"image_url": "`+strings.Repeat("x", 2<<20)+`"}], "conversation_history": [`+
		strings.Repeat(message, 10_000)+`{}]`)
}

func TestHistoryAndImagesAreNotCopied(t *testing.T) {
	input := largeInput()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := decode(input, variables{}.get)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func BenchmarkDecode(b *testing.B) {
	input := largeInput()
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		_, _ = decode(input, variables{}.get)
	}
}

func TestRender(t *testing.T) {
	assert.JSONEq(t, `{"context": "語"}`, string(render("pre_llm_call", session.Answer{Context: "語"})))
	assert.Nil(t, render("pre_llm_call", session.Answer{}))
}

func FuzzDecode(f *testing.F) {
	for _, test := range signalTests {
		f.Add(constructed(test.hook, "s", test.extra))
	}
	f.Add(constructed("pre_llm_call", "s", `"conversation_history": [{"content": "[CONTEXT COMPACTION\\"}]`))
	f.Add(constructed("pre_llm_call", "s", `"conversation_history": [{"api_content": "\\{\"payloads\":"}]`))
	f.Fuzz(func(t *testing.T, input []byte) {
		if call, err := decode(input, variables{}.get); err == nil && call.Signals != nil {
			_, known := Adapter().Hook(call.Hook)
			assert.True(t, known && call.SessionID != "" && !call.SelfTest)
			if call.History != nil {
				_ = call.History(func(session.Item) bool { return true }) // it must only not panic
			}
		}
	})
}
