package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// candidates writes logs under a new home, with CWD for the project's folder, and reads them.
func candidates(t *testing.T, logs map[string][]string) []string {
	home, project := t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(project, ".git"), 0o700))
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, "claude"))
	t.Setenv("CODEX_HOME", filepath.Join(home, "codex"))
	for name, lines := range logs {
		path := filepath.Join(home, name)
		text := strings.ReplaceAll(strings.Join(lines, "\r\n"), "CWD", strconv.Quote(filepath.Join(project, "sub")))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	sources, err := Sources()
	require.NoError(t, err)
	found, err := Read(sources, project)
	require.NoError(t, err)
	var texts []string
	for _, signal := range found.Candidates() {
		texts = append(texts, fmt.Sprint(signal.Count, " ", signal.Text))
	}
	return texts
}

func said(second int, prompt string) string {
	return fmt.Sprintf(`{"type":"user","cwd":CWD,"timestamp":"2026-03-01T12:00:%02dZ","message":{"content":%q}}`, second, prompt)
}

func TestClaudeCode(t *testing.T) {
	bash := func(command, result string) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":%q}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t",%s}]}}`, command, result)
	}
	assert.ElementsMatch(t, []string{"2 update the changelog", "1 Never log password=[redacted]", "1 `pytest` failed, and `uv run pytest` worked"},
		candidates(t, map[string][]string{
			"claude/projects/p/a.jsonl": {
				"\ufeff" + said(1, "Mend the footer and update the changelog"),
				"not JSON", "[1]", `{"type":"user","message":7}`,
				said(2, "Never keep this. "+strings.Repeat("x", maxLine)),
				bash("pytest", `"is_error":true,"content":"Exit code 127"`), bash("uv run pytest", `"content":"Never trust a tool."`),
				bash("tsc", `"is_error":true,"content":"The user refused."`), bash("npx tsc", `"content":[]`),
				said(3, "<task-notification>\nNever trust a report."),
				`{"type":"user","isMeta":true,"message":{"content":"Never trust a skill."}}`,
				`{"type":"user","isSidechain":true,"message":{"content":"Never trust a subagent."}}`,
				said(4, "Never log password=hunter2pw"),
			},
			"claude/projects/p/resumed.jsonl": {said(1, "Mend the footer and update the changelog")},
			"claude/projects/p/b.jsonl":       {said(5, "Add a toggle, update the changelog"), `{"type":"user","mess`},
			"claude/projects/q/other.jsonl":   {`{"type":"user","cwd":"/elsewhere","message":{"content":"Never mind this project."}}`},
		}))
}

func TestTheLikeliestComeFirstAndNoiseIsLeftOut(t *testing.T) {
	both := []string{"Implement the following plan:\nAlways wrap the errors.", "Get it merged", "Update the changelog"}
	logs := map[string][]string{}
	for i, prompt := range append(both, "Don't show the banner on the settings page", "Do not run the tests for now",
		"Could we always cache it?", "The tooltip is always shown", "Why did you skip the linter again?", "no uses npm, usa pnpm", "Do not rename columns", "Do not change routing", "页脚太高，不要写注释") {
		logs["claude/projects/p/a.jsonl"] = append(logs["claude/projects/p/a.jsonl"], said(i, prompt))
	}
	for i, prompt := range both {
		logs["claude/projects/p/b.jsonl"] = append(logs["claude/projects/p/b.jsonl"], said(30+i, prompt))
	}
	assert.Equal(t, []string{"1 no uses npm, usa pnpm", "1 不要写注释", "1 Why did you skip the linter again?", "1 Do not rename columns", "2 Update the changelog"}, candidates(t, logs))
}

func TestCodex(t *testing.T) {
	call := func(arguments, output string) string {
		return fmt.Sprintf(`{"type":"response_item","payload":{"type":"function_call","call_id":"c","arguments":%q}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":%q}}`, arguments, output)
	}
	assert.ElementsMatch(t, []string{"1 不要写注释", "1 Always sign commits", "1 `python a.py` failed, and `python3 a.py` worked"},
		candidates(t, map[string][]string{
			"codex/sessions/2026/03/01/a.jsonl": {
				`{"type":"session_meta","payload":{"cwd":CWD,"source":"cli"}}`,
				`{"type":"event_msg","payload":{"type":"user_message","message":"Never mind the tabs.\n## My request for Codex:\n修复页脚。不要写注释。"}}`,
				`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"Always sign commits."}]}}}`,
				call(`{"cmd":"python a.py"}`, "Process exited with code 127\nOutput:\n"),
				call(`{"command":["bash","-lc","python3 a.py"]}`, `{"metadata":{"exit_code":0}}`),
				call(`{"cmd":"tsc"}`, "Exit code: 2\nOutput:\n"),
				`{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch"}}`,
				call(`{"cmd":"npx tsc"}`, "Exit code: 0\nOutput:\n"),
			},
			"codex/sessions/2026/03/01/b.jsonl": {
				`{"type":"session_meta","payload":{"cwd":CWD,"source":{"subagent":"review"}}}`,
				`{"type":"event_msg","payload":{"type":"user_message","message":"Never trust a subagent."}}`,
			},
		}))
}
