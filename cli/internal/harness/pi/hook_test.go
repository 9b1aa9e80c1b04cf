package pi

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/bridge/bridgetest"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func TestStoredBridgeInput(t *testing.T) {
	assert.Equal(t, []string{
		"session.started s1 startup at session_start",
		"frame.opened frame+1 user Hello.",
		"context.compacted s1 at context",
		"usage {m1 12000 100000}",
		"frame.ended frame+1 completed Done.",
		"session.ended s1 at session_shutdown",
		"session.started s1 resume at session_start",
		"frame.opened frame+2 user Again.",
		"frame.ended frame+2 failed",
		"frame.opened frame+3 harness A task ended.",
		"frame.ended frame+3 interrupted",
		"session.started s2 fork at session_start",
		"session.started s3 clear at session_start",
	}, bridgetest.Replay(t, Adapter()))
}

func FuzzDecode(f *testing.F) { bridgetest.Fuzz(f, Adapter()) }

func decodeHook(t *testing.T, hook, fields string) harness.Call {
	t.Helper()
	input := `{"schema_version": "lifeloop.bridge.v1", "hook": "` + hook + `", "session_id": "s", "cwd": "/work", ` + fields + `}`
	call, err := decode([]byte(input), func(string) string { return "/home" })
	require.NoError(t, err)
	return call
}

func TestUsage(t *testing.T) {
	for fields, want := range map[string]*session.Usage{
		`null`:                                           nil,
		`{"window": 100000}`:                             {},
		`{"tokens": 5}`:                                  {Tokens: 5},
		`{"tokens": 5, "window": 100000}`:                {Tokens: 5, Window: 100_000, CompactsAt: 83_616},
		`{"tokens": 5, "window": 8000}`:                  {Tokens: 5, Window: 8000, CompactsAt: 1},
		`{"tokens": 5, "window": 90, "reserve": 0}`:      {Tokens: 5, Window: 90, CompactsAt: 90},
		`{"tokens": 5, "window": 90, "compacts": false}`: {Tokens: 5, Window: 90},
	} {
		assert.Equal(t, want, decodeHook(t, "input", `"usage": `+fields).Usage, fields)
	}
}

func TestHistory(t *testing.T) {
	assert.Nil(t, decodeHook(t, "tool_call", `"held": null`).History)
	for fields, want := range map[string][]string{`[]`: nil, `["a", "b"]`: {"a", "b"}} {
		var held []string
		require.NoError(t, decodeHook(t, "input", `"held": `+fields).History(func(item session.Item) bool {
			held = append(held, item.Fingerprints...)
			return true
		}))
		assert.Equal(t, want, held)
	}
}

func TestTools(t *testing.T) {
	path := filepath.FromSlash
	for _, test := range []struct {
		name, input, command string
		paths                []string
		edits                []contract.Edit
		garbled              bool
	}{
		{name: "bash", input: `{"command": "rm x", "Command": "ls"}`, command: "rm x"},
		{name: "powershell", input: `{"command": 1}`, garbled: true},
		{name: "read", input: `{"path": "~/.env"}`, paths: []string{path("/home/.env")}},
		{name: "read", input: `{"path": "~x"}`, paths: []string{path("/work/~x")}},
		{
			name: "write", input: `{"path": "a", "content": "x"}`,
			paths: []string{path("/work/a")}, edits: []contract.Edit{{Path: path("/work/a"), New: "x"}},
		},
		{
			name: "edit", input: `{"path": "a", "edits": [{"oldText": "1", "newText": "2"}, {"oldText": "3", "newText": ""}]}`,
			paths: []string{path("/work/a")},
			edits: []contract.Edit{{Path: path("/work/a"), Old: "1", New: "2"}, {Path: path("/work/a"), Old: "3"}},
		},
		{name: "edit", input: `{"path": "a", "edits": "x"}`, garbled: true},
		{name: "mcp__db__query", input: `[]`},
	} {
		signal := decodeHook(t, "tool_call", `"tool": {"name": "`+test.name+`", "input": `+test.input+`}`).Signals[0]
		assert.Equal(t, test.command, signal.Tool.Command, test.input)
		assert.Equal(t, test.paths, signal.Tool.Paths, test.input)
		assert.Equal(t, test.edits, signal.Tool.Edits, test.input)
		assert.Equal(t, test.garbled, signal.Garbled, test.input)
	}
}

func TestANestedCallHasNoRoom(t *testing.T) {
	assert.Nil(t, decodeHook(t, "tool_result", `"nested": false`).Limit)
	assert.Zero(t, decodeHook(t, "tool_result", `"nested": true`).Limit.Max)
}
