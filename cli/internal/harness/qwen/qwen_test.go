package qwen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/claude"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/codex"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/gemini"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func noEnv(string) string { return "" }

func native(hook, fields string) []byte {
	return fmt.Appendf(nil, `{"session_id":"s","cwd":"/p","timestamp":"t","permission_mode":"auto","prompt_id":"s#0","hook_event_name":%q%s}`, hook, fields)
}

func decoded(t *testing.T, hook, fields string) harness.Call {
	t.Helper()
	call, err := decode(native(hook, fields), noEnv)
	require.NoError(t, err)
	return call
}

func TestWhichPromptHooksOpenAFrame(t *testing.T) {
	const submitted = `,"prompt":"a, expanded","submitted_prompt":"a"`
	var stream session.Stream
	for i, step := range []struct {
		hook, fields string
		opens        contract.PromptOrigin
	}{
		{"UserPromptSubmit", submitted, contract.OriginUser},
		{"UserPromptSubmit", `,"prompt":""`, ""},
		{"Stop", "", ""},
		{"UserPromptSubmit", `,"prompt":"another hook's reason"`, contract.OriginContinuation},
		{"UserPromptSubmit", `,"prompt":"a","prompt_id":"s#1"`, contract.OriginUser},
		{"SessionStart", `,"source":"resume"`, ""},
		{"UserPromptSubmit", submitted + `,"prompt_id":"s#1"`, contract.OriginUser},
	} {
		var opens contract.PromptOrigin
		for _, event := range stream.Advance(decoded(t, step.hook, step.fields).Signals, session.Moment{Injects: true}) {
			if event.Name == contract.EventFrameOpening {
				opens = event.Origin
			}
		}
		assert.Equal(t, step.opens, opens, "step %d", i)
	}
}

func TestForeignInput(t *testing.T) {
	for _, fields := range []string{`"permission_mode":"auto"`, `"timestamp":"t"`, `"timestamp":1,"permission_mode":"auto"`} {
		call, err := decode([]byte(`{"session_id":"s","hook_event_name":"SessionStart",`+fields+`}`), noEnv)
		require.NoError(t, err)
		assert.NotEmpty(t, call.Skip, fields)
	}
	for _, other := range []*harness.Adapter{claude.Adapter(), codex.Adapter(), gemini.Adapter()} {
		// A harness that Qwen Code started inherits the variable, with another id.
		for id, skipped := range map[string]bool{"s": true, "parent": false} {
			call, err := other.Decode(native("SessionStart", ""), func(name string) string { return map[string]string{"QWEN_CODE_SESSION_ID": id}[name] })
			require.NoError(t, err)
			assert.Equal(t, skipped, strings.Contains(call.Skip, "Qwen"), other.ID)
		}
	}
}

func TestToolResults(t *testing.T) {
	const shell, ending = `,"tool_name":"run_shell_command","tool_input":{"command":"x"},`, `\nSignal: (none)\nProcess Group PGID: 7"`
	for _, test := range []struct {
		hook, fields string
		failed       *bool
		code         *int
	}{
		{"PostToolUse", shell + `"tool_response":{"llmContent":"out\nExit Code: 9\nExit Code: 0` + ending + "}", new(false), new(0)},
		{"PostToolUseFailure", shell + `"error":"out\nExit Code: 2` + ending, new(true), new(2)},
		{"PostToolUse", shell + `"tool_response":{"llmContent":"out goes to a file"}`, nil, nil},
		{"PostToolUse", `,"tool_name":"agent","tool_response":{"llmContent":[{"text":"out"}]}`, new(false), nil},
	} {
		tool := decoded(t, test.hook, test.fields).Signals[0].Tool
		assert.Equal(t, test.failed, tool.Failed, test.fields)
		assert.Equal(t, test.code, tool.ExitCode, test.fields)
		assert.Contains(t, tool.Output, "out")
	}
}

func line(id, parent, fields string) string {
	return fmt.Sprintf(`{"uuid":%q,"parentUuid":%s,%s}`+"\n", id, strings.Replace(`"`+parent+`"`, `""`, "null", 1), fields)
}

func transcriptOf(text string) harness.Transcript {
	return harness.Transcript{ReaderAt: strings.NewReader(text), Size: int64(len(text))}
}

func TestTheLiveBranch(t *testing.T) {
	t.Setenv("QWEN_HOME", t.TempDir())
	const reply = `"type":"assistant","contextWindowSize":200000,"usageMetadata":{"totalTokenCount":%v}`
	turns := line("a", "", `"type":"user","systemPayload":{"hookContext":"one"}`) + line("b", "a", fmt.Sprintf(reply, 10)) +
		line("c", "b", `"type":"user","systemPayload":{"hookContext":"two"}`) + line("d", "c", fmt.Sprintf(reply, 20))
	for name, test := range map[string]struct {
		tail, texts string
		tokens      uint64
	}{
		"plain":      {"", "twoone", 20},
		"torn":       {`{"uuid":"e","parentUuid":"b","type":"assi`, "twoone", 20},
		"damaged":    {"\x00\x00\n", "twoone", 20},
		"rewound":    {line("e", "b", `"subtype":"rewind"`), "one", 10},
		"emptied":    {line("e", "", `"subtype":"rewind"`), "", 0},
		"compacted":  {line("e", "d", `"subtype":"chat_compression"`), "", 0},
		"unfamiliar": {line("e", "d", fmt.Sprintf(reply, `"30"`)), "twoone", 0},
	} {
		log, texts := transcriptOf(turns+test.tail), ""
		require.NoError(t, history(decoded(t, "SessionStart", ""), log, func(item session.Item) bool {
			texts += item.Injected[0]
			return true
		}), name)
		assert.Equal(t, test.texts, texts, name)
		reading := read(harness.Call{}, log)
		assert.Equal(t, name == "unfamiliar", reading.Fault != nil, name)
		if test.tokens == 0 {
			assert.Nil(t, reading.Usage, name)
		} else {
			assert.Equal(t, &session.Usage{Tokens: test.tokens, Window: 200_000, CompactsAt: 167_000}, reading.Usage, name)
		}
	}
	stop := decoded(t, "Stop", "")
	assert.NotNil(t, read(stop, transcriptOf(turns+line("e", "d", `"type":"system"`))).Usage)
	assert.Nil(t, read(stop, transcriptOf(turns+line("e", "d", `"type":"user"`))).Usage, "the reply is not logged yet")
	require.ErrorIs(t, history(decoded(t, "UserPromptSubmit", ""), transcriptOf(turns), nil), session.ErrUnknown)
}

func TestAPartOfTheBranchIsNotTheWholeHistory(t *testing.T) {
	first, last := line("a", "", `"systemPayload":{"hookContext":"one"}`), line("b", "a", `"type":"user"`)
	for want, text := range map[error]string{
		session.ErrOutOfReach: first + strings.Repeat("x", transcript.Reach) + "\n" + last,
		session.ErrUnknown:    "\x00\x00\n" + last,
	} {
		require.ErrorIs(t, history(decoded(t, "SessionStart", ""), transcriptOf(text), nil), want)
		assert.Zero(t, read(harness.Call{}, transcriptOf(text)), want)
	}
}

func TestCompactionPoint(t *testing.T) {
	t.Setenv("QWEN_HOME", t.TempDir())
	for _, test := range []struct {
		share        string
		window, want uint64
	}{{"0.5", 200_000, 100_000}, {"7", 1_000_000, 850_000}, {"1", 100_000, 67_000}, {`"x"`, 20_000, 17_000}} {
		dir := project(t, "\ufeff// mine\r\n"+`{"context":{"autoCompactThreshold":`+test.share+"}}")
		assert.Equal(t, test.want, compactsAt(test.window, numberSetting(dir, os.Getenv, "context", "autoCompactThreshold")), test.share)
	}
}

func project(t *testing.T, settings string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".qwen"), 0o700))
	require.NoError(t, os.WriteFile(projectSettings(dir), []byte(settings), 0o600))
	return dir
}

func TestWhatSwitchesHooksOff(t *testing.T) {
	const off, trust = `{"disableAllHooks":true}`, `{"security":{"folderTrust":{"enabled":true}}}`
	for _, test := range []struct{ user, project, variable, rule, want string }{
		{"{}", "\ufeff{}", "", "", ""},
		{off, "{}", "", "", "hooks_disabled"},
		{off, `{"disableAllHooks":false}`, "", "", ""},
		{"{}", "{}", "QWEN_CODE_SAFE_MODE", "", "hooks_disabled"},
		{"{}", `{"a":1,}`, "", "", "settings_unreadable"},
		{trust, "{}", "", "DO_NOT_TRUST", "project_untrusted"},
		{trust, "{}", "", "TRUST_FOLDER", ""},
		{"{}", trust, "", "DO_NOT_TRUST", ""},
	} {
		dir := project(t, test.project)
		place := harness.Place{
			Scope: harness.ScopeProject, Project: dir, WorkDir: dir, Home: project(t, test.user),
			Getenv: func(name string) string { return map[string]string{test.variable: "1"}[name] },
		}
		draft, codes := &harness.Draft{}, ""
		require.NoError(t, draft.Write(filepath.Join(userDir(place), "trustedFolders.json"), fmt.Appendf(nil, "{%q:%q}", dir, test.rule)))
		for _, finding := range check(draft, harness.Install{Place: place}) {
			codes += finding.Code
		}
		assert.Equal(t, test.want, codes, test)
	}
}
