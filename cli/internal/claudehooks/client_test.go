//go:build unix

package claudehooks

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

func clientOn(t *testing.T, hostID, hooks string) *Client {
	host, _ := registry.Lookup(hostID)
	return &Client{Profile: load(t, hooks), Dir: t.TempDir(), StateDir: t.TempDir(), Likeness: host.Adapter().Likeness()}
}

func call(t *testing.T, c *Client, event contract.Event, facts contract.Facts) (*contract.CallbackResponse, *contract.Directive) {
	request := contract.CallbackRequest{SchemaVersion: string(contract.WireV04), Event: event}
	require.NoError(t, request.SetFacts(facts))
	response, err := c.Call(t.Context(), &contract.DispatchEnvelope{Request: request})
	require.NoError(t, err)
	require.NoError(t, contract.Validate(response))
	directive, err := response.Directive()
	require.NoError(t, err)
	return response, directive
}

func given(t *testing.T, c *Client) string {
	text, err := os.ReadFile(filepath.Join(c.Dir, "given"))
	require.NoError(t, err)
	return string(text)
}

func says(fields string) string {
	return fmt.Sprintf(`echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", %s}}'`, fields)
}

func shellCall(name, input string) contract.Facts {
	return contract.Facts{Tool: &contract.Tool{Kind: contract.ToolShell, Name: name, Input: json.RawMessage(input), Command: "ls"}}
}

func patch() contract.Facts {
	tool := &contract.Tool{ID: "call", Kind: contract.ToolEdit, Name: "apply_patch", Input: json.RawMessage(`{"command":"…"}`)}
	harness.SetEdits(tool, "/p", harness.PatchEdits("*** Add File: new\n+a && b\n*** Update File: old\n@@\n-1\n+2\n@@\n-3\n+4\n*** Delete File: gone\n")...)
	return contract.Facts{Tool: tool}
}

func TestAPatchIsOneCallForEachFile(t *testing.T) {
	c := clientOn(t, "codex", on(preToolUse, "Edit|Write", "cat >>given"))
	call(t, c, contract.EventToolCalling, patch())
	inputs := strings.Split(given(t, c), "\n")
	require.Len(t, inputs, 4)
	assert.Contains(t, inputs[0], `"tool_name":"Write","tool_input":{"content":"a && b\n","file_path":"/p/new"},"tool_use_id":"call"`)
	assert.Contains(t, inputs[1], `"Edit","tool_input":{"file_path":"/p/old","new_string":"2\n4\n","old_string":"1\n3\n","replace_all":false},"tool_use_id":"call-2"`)
	assert.Contains(t, inputs[2], `"Edit","tool_input":{"file_path":"/p/gone","new_string":""`)
}

func TestAPatchIsApprovedOnlyWhole(t *testing.T) {
	allow := says(`"permissionDecision": "allow"`)
	_, directive := call(t, clientOn(t, "codex", on(preToolUse, "Write", allow)), contract.EventToolCalling, patch())
	assert.Nil(t, directive)
	_, directive = call(t, clientOn(t, "codex", on(preToolUse, "Write|Edit", allow)), contract.EventToolCalling, patch())
	assert.Equal(t, &contract.Directive{Action: contract.ActionAllow}, directive)
}

func TestARewriteIsInTheHarnessesOwnForm(t *testing.T) {
	write := &contract.Tool{Kind: contract.ToolEdit, Name: "write", Input: json.RawMessage(`{"filePath":"a","content":"x"}`)}
	harness.SetEdits(write, "/p", contract.Edit{Path: "a", New: "x"})
	spawn := func(name string) contract.Facts {
		return contract.Facts{Tool: &contract.Tool{Kind: contract.ToolAgent, Name: name, Input: json.RawMessage(`{"message":"gAAA"}`)}}
	}
	for _, test := range []struct {
		host, updated string
		facts         contract.Facts
		// want is empty for a denial.
		want string
	}{
		{"gemini", `{"command": "rtk ls", "timeout": 5}`, shellCall("run_shell_command", `{"command":"ls","dir_path":"d"}`), `{"command":"rtk ls","dir_path":"d"}`},
		{"opencode", `{"file_path": "/p/b", "content": "x"}`, contract.Facts{Tool: write}, `{"filePath":"/p/b","content":"x"}`},
		{"codex", `{"content": "other"}`, patch(), ""},
		{"codex", `{"prompt": "gAAA and more"}`, spawn("spawn_agent"), `{"message":"gAAA and more"}`},
		{"codex", `{"prompt": "gAAA and more"}`, spawn("collaborationspawn_agent"), ""},
		{"codex", `{"prompt": "gAAA", "model": "small"}`, spawn("collaborationspawn_agent"), `{"message":"gAAA","model":"small"}`},
		{"openclaw", `{"command": "rtk ls"}`, shellCall("process", `{"action":"write","data":"ls"}`), ""},
	} {
		_, directive := call(t, clientOn(t, test.host, on(preToolUse, "", says(`"updatedInput": `+test.updated))), contract.EventToolCalling, test.facts)
		require.NotNil(t, directive, test.host)
		if test.want == "" {
			assert.Equal(t, contract.ActionDeny, directive.Action, test.host)
		} else {
			assert.JSONEq(t, test.want, string(*directive.Input))
		}
	}
}

func TestAnMCPToolHasClaudeCodesName(t *testing.T) {
	for host, name := range map[string]string{"codex": "mcp__docs__find_page", "gemini": "mcp_docs_find_page", "opencode": "docs_find_page", "openclaw": "docs__find_page"} {
		c := clientOn(t, host, on(postToolUse, "mcp__docs__find_page", "cat >given"))
		call(t, c, contract.EventToolCalled, contract.Facts{Tool: &contract.Tool{Kind: contract.ToolMCP, Name: name, Output: "found"}})
		assert.Contains(t, given(t, c), `"tool_response":[{"text":"found","type":"text"}]`, host)
	}
	assert.Equal(t, "mcp__my_docs__find", mcpName("my_docs_find", "my_docs"))
}

func TestAFailureLosesNoOtherAnswer(t *testing.T) {
	for _, failing := range []string{"echo $0 >&2; exit 1", "yes", "kill -9 $$", "echo {$0}"} {
		c := clientOn(t, "codex", on(preToolUse, "", failing, says(`"permissionDecision": "ask"`)))
		response, directive := call(t, c, contract.EventToolCalling, shellCall("Bash", "{}"))
		assert.Equal(t, contract.StatusDegraded, response.Status, failing)
		assert.Equal(t, contract.ActionAsk, directive.Action)
		assert.NotContains(t, response.Warnings[0].Message, "/bin/sh", "what a hook printed stays out of the receipt")

		c.Profile.OnFailure = profiles.OnFailureDeny
		response, _ = call(t, c, contract.EventToolCalling, shellCall("Bash", "{}"))
		assert.Equal(t, contract.StatusFailed, response.Status, failing)
	}
}

func TestALongTextLosesOnlyItsOwnEnd(t *testing.T) {
	c := clientOn(t, "codex", on(sessionStart, "", "seq 5000", "echo short"))
	response, _ := call(t, c, contract.EventSessionStarted, contract.Facts{BudgetBytes: 1000})
	require.Len(t, response.ClientPayloads, 2)
	assert.Regexp(t, `(?s)^1\n2\n.{700,980}left out.]$`, *response.ClientPayloads[0].Body)
	assert.Equal(t, "short", *response.ClientPayloads[1].Body)
	assert.Equal(t, "context_cut", response.Warnings[0].Code)
}

func TestAFoldersNameStaysText(t *testing.T) {
	c := clientOn(t, "codex", on(sessionStart, "", `printf %s "${CLAUDE_PROJECT_DIR}"`))
	c.Dir = filepath.Join(c.Dir, `a "b" $(echo c)`)
	require.NoError(t, os.Mkdir(c.Dir, 0o700))
	response, _ := call(t, c, contract.EventSessionStarted, contract.Facts{})
	assert.Equal(t, c.Dir, *response.ClientPayloads[0].Body)
}

func TestADenialIsNeverLost(t *testing.T) {
	const overruled = `echo '{"decision": "block", "hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'; exit 2`
	const twins = `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "exit 2", "async": true}, {"type": "command", "command": "exit 2"}]}]}}`
	const halting = `echo '{"continue": false, "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'`
	insertion := contract.Facts{Tool: &contract.Tool{Kind: contract.ToolEdit, Name: "apply_patch", Input: json.RawMessage(`{"command":"*** Update File: a.go\n@@\n+x"}`)}}
	harness.SetEdits(insertion.Tool, "/p", contract.Edit{Path: "a.go", New: "x\n"})
	prompt := shellCall("Bash", `{}`)
	prompt.Reason = contract.AttentionPermission
	for name, test := range map[string]struct {
		hooks string
		event contract.Event
		facts contract.Facts
	}{
		"exit 2 beside an approval":       {on(preToolUse, "", overruled), contract.EventToolCalling, shellCall("Bash", `{}`)},
		"a hook with an async twin":       {twins, contract.EventToolCalling, shellCall("Bash", `{}`)},
		"a denial that also halts":        {on(permissionRequest, "", halting), contract.EventAttentionNeeded, prompt},
		"a patch that only inserts lines": {on(preToolUse, "Edit", "exit 2"), contract.EventToolCalling, insertion},
		"another tool's hook command":     {on(preToolUse, "", ": mytool hook --host claude --profile strict; exit 2"), contract.EventToolCalling, shellCall("Bash", `{}`)},
	} {
		_, directive := call(t, clientOn(t, "codex", test.hooks), test.event, test.facts)
		if assert.NotNil(t, directive, name) {
			assert.Equal(t, contract.ActionDeny, directive.Action, name)
		}
	}
}

func TestAHooksNameHoldsNoSecret(t *testing.T) {
	h := hook{Event: stop, Command: "TOKEN=secret curl -H 'Authorization: secret' https://example.com/secret"}
	assert.Equal(t, "Stop hook `curl …`", h.String())
}
