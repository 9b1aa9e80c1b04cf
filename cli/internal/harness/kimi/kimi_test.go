package kimi

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	start      = `{"type":"metadata"}` + "\n"
	prompt     = `{"type":"context.append_message","message":{"role":"user","origin":{"kind":"user"}}}` + "\n"
	undo       = `{"type":"context.undo","count":1}` + "\n"
	compaction = `{"type":"context.apply_compaction"}` + "\n"
	turnEnd    = `{"type":"turn.ended"}` + "\n"
	figure     = `{"type":"llm.request","model":"k","modelAlias":"m"}` + "\n" + `{"type":"token_counting.measured","tokens":700}` + "\n"
)

func given(text string) string {
	return fmt.Sprintf(`{"type":"context.append_message","message":{"role":"user","content":[{"type":"text","text":%q}],"origin":{"kind":"hook_result"}}}`+"\n",
		"<hook_result hook_event=\"UserPromptSubmit\">\n"+text+"\n</hook_result>")
}

func step(reply, finish string) string {
	const event = `{"type":"context.append_loop_event","event":{"type":%q%s}}` + "\n"
	return fmt.Sprintf(event+event+event, stepBegun, "", replyPart, `,"part":{"type":"text","text":"`+reply+`"}`, stepEnded, `,"finishReason":"`+finish+`"`)
}

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func writeAgent(t *testing.T, home, agent, text string) string {
	return write(t, filepath.Join(home, "sessions", "wd_p", "s", "agents", agent, "wire.jsonl"), text)
}

func decodeIn(t *testing.T, home, fields string) harness.Call {
	input := `{"session_id":"s","cwd":"/p","client_type":"kimi_code_cli","hook_event_name":` + fields + `}`
	call, err := decode([]byte(input), func(name string) string { return map[string]string{"KIMI_CODE_HOME": home}[name] })
	require.NoError(t, err)
	return call
}

func TestSignals(t *testing.T) {
	stopped := step("Hm.", "tool_use") + step("Done.", "end_turn")
	for name, c := range map[string]struct {
		fields, main, subagent string
		want                   []session.Signal
	}{
		"prompt": {`"UserPromptSubmit","prompt":[{"type":"text","text":"a"},{"type":"image_url"},{"type":"text","text":"b"}]`, start, "",
			[]session.Signal{{Kind: session.Open, ID: "prompt-20", Prompt: "a\nb"}}},
		"stop":                  {`"Stop"`, stopped, stopped + turnEnd, []session.Signal{{Kind: session.Close, Reply: "Done."}}},
		"subagent's stop":       {`"Stop"`, step("", "tool_use"), stopped, nil},
		"background stop":       {`"Stop"`, stopped + turnEnd, stopped, nil},
		"subagent's compaction": {`"PreCompact"`, start, `{"type":"full_compaction.begin"}`, nil},
		"interrupt":             {`"Interrupt"`, turnEnd, turnEnd, []session.Signal{{Kind: session.Close, Outcome: contract.OutcomeInterrupted, Echo: true}}},
	} {
		home := t.TempDir()
		writeAgent(t, home, "main", c.main)
		writeAgent(t, home, "agent-0", c.subagent)
		assert.Equal(t, c.want, decodeIn(t, home, c.fields).Signals, name)
	}
}

func TestToolResults(t *testing.T) {
	const bash = `,"tool_name":"Bash","tool_call_id":"c","tool_input":{"command":"x"}`
	failed := decodeIn(t, t.TempDir(), `"PostToolUseFailure","error":{"message":"no\nCommand failed with exit code: 3."}`+bash).Signals[0].Tool
	assert.Equal(t, []any{"c", "x", new(true), new(3)}, []any{failed.ID, failed.Command, failed.Failed, failed.ExitCode})
	for size, cut := range map[int]bool{maxOutput - 1: false, maxOutput: true} {
		call := decodeIn(t, t.TempDir(), `"PostToolUse","tool_output":"`+strings.Repeat("é", size)+`"`+bash)
		assert.Equal(t, cut, call.Signals[0].Tool.OutputTruncated)
	}
}

func TestAnotherHarnessIsSkipped(t *testing.T) {
	call, err := decode([]byte(`{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"hi"}`), os.Getenv)
	require.NoError(t, err)
	assert.NotEmpty(t, call.Skip)
	assert.Empty(t, call.Signals)
}

func TestOnlyContextIsPrinted(t *testing.T) {
	assert.Empty(t, render("UserPromptSubmit", session.Answer{Notice: "for the user"}))
	assert.Empty(t, render("UserPromptSubmit", session.Answer{Context: " \n"}))
	assert.JSONEq(t, `{"message":"a"}`, string(render("UserPromptSubmit", session.Answer{Context: "a", Notice: "for the user"})))
}

func TestHistory(t *testing.T) {
	a, b, c := given("a")+prompt, given("b")+prompt, given("c")+prompt
	for name, c := range map[string]struct{ log, want, fault string }{
		"whole":       {start + a + b, "ba", ""},
		"compacted":   {start + a + compaction + b, "b", ""},
		"undone":      {start + a + b + c + undo + undo, "ba", ""},
		"undone anew": {start + a + b + undo + c + undo + undo, "a", ""},
		"torn":        {start + a + b[:60], "a", ""},
		"damaged":     {start + a[:60] + "\n" + b, "b", "not known"},
		"headless":    {a, "a", "not known"},
		"unfamiliar":  {start + `{"type":"context.undo","turns":1}` + "\n", "", "unfamiliar"},
	} {
		got := ""
		err := history(harness.Call{}, harness.Transcript{ReaderAt: strings.NewReader(c.log), Size: int64(len(c.log))}, func(item session.Item) bool {
			got += strings.Join(item.Injected, "")
			return true
		})
		assert.Equal(t, c.want, got, name)
		if c.fault == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.fault, name)
		}
	}
}

func TestRead(t *testing.T) {
	const model = "[models.m]\nmax_context_size = 1_000_000\n"
	usage := func(window, compactsAt uint64) session.Reading {
		return session.Reading{Usage: &session.Usage{Model: "k", Tokens: 700, Window: window, CompactsAt: compactsAt}}
	}
	for name, c := range map[string]struct {
		log, settings string
		want          session.Reading
	}{
		"ratio":       {figure, "\ufeff" + model, usage(1_000_000, 850_000)},
		"reserve":     {figure, model + "max_input_size = 100_000\n", usage(1_000_000, 50_000)},
		"lowered":     {figure, model + "[loop_control]\ncompaction_trigger_ratio = 0.5\n", usage(1_000_000, 500_000)},
		"other model": {figure, "", usage(0, 0)},
		"undone":      {figure + undo, model, session.Reading{}},
		"compacted":   {compaction + figure, model, session.Reading{Compaction: "35", Usage: usage(1_000_000, 850_000).Usage}},
	} {
		home := t.TempDir()
		write(t, filepath.Join(home, configFile), c.settings)
		require.NoError(t, harness.WithTranscript(writeAgent(t, home, "main", c.log), func(log harness.Transcript) error {
			assert.Equal(t, c.want, read(harness.Call{}, log), name)
			return nil
		}))
	}
}

func TestOneBadEntryIsFound(t *testing.T) {
	const good = "event = 'Stop'\ncommand = 'x'\n"
	for entry, want := range map[string]string{
		good + "name = 'n'":             `unknown key "name"`,
		good + "timeout = 5000":         "timeout",
		good + "timeout = 0":            "timeout",
		"event = 'Stop'":                "no command",
		"event = 'stop'\ncommand = 'x'": `unknown event "stop"`,
	} {
		file := write(t, filepath.Join(t.TempDir(), configFile), "[[hooks]]\n"+good+"[[hooks]]\n"+entry)
		findings := check(&harness.Draft{}, harness.Install{File: file})
		require.Len(t, findings, 1, entry)
		assert.Contains(t, findings[0].Message, want)
	}
}

func TestSettingsPastALimitAreNamed(t *testing.T) {
	home := t.TempDir()
	log := harness.Transcript{Path: filepath.Join(home, "sessions/p/s/agents/main/wire.jsonl")}
	assert.Empty(t, usageOf(log, record{}, 9).Unread)
	require.NoError(t, os.WriteFile(filepath.Join(home, configFile), []byte("x = "+strings.Repeat("[", 101)), 0o600))
	assert.Regexp(t, `config\.toml.*100 levels`, usageOf(log, record{}, 9).Unread)
}
