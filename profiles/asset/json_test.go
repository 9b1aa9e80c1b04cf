package asset_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// attach puts the entries of a made-up client in a file, or with no hooks takes them out.
func attach(t require.TestingT, layout asset.Layout, file []byte, client string, hooks ...string) []byte {
	var want []asset.Entry
	for _, hook := range hooks {
		want = append(want, asset.Entry{Hook: hook, Command: client + " <new>", Timeout: 6 * time.Second})
	}
	merged, err := layout.Merge(file, want, func(command string) bool { return strings.HasPrefix(command, client+" ") })
	require.NoError(t, err, "%s", file)
	return merged
}

func TestMergeEditsInPlaceBesideForeignHooks(t *testing.T) {
	const before = `{
	"big": 123456789012345678901234567890, "odd": [1.50, "\u00e9"],
	"hooks": {
		"Stop": [
			{"matcher": "", "hooks": [{"command": "ours old", "mine": true, "type": "command"}, {"type": "command", "command": "lint"}]},
			{"hooks": [{"type": "command", "command": "ours twice"}]}
		],
		"Gone": [{"hooks": [{"type": "prompt"}, {"type": "command", "command": "ours old"}]}]
	}
}`
	const after = `{
	"big": 123456789012345678901234567890, "odd": [1.50, "\u00e9"],
	"hooks": {
		"Stop": [
			{"matcher": "", "hooks": [{"command": "ours <new>", "mine": true, "type": "command", "timeout": 6}, {"type": "command", "command": "lint"}]}
		],
		"Gone": [{"hooks": [{"type": "prompt"}]}]
	}
}`
	assert.Equal(t, after, string(attach(t, asset.Layout{Format: asset.JSON}, []byte(before), "ours", "Stop")))
}

func TestMergeFollowsTheFilesHabits(t *testing.T) {
	layout := asset.Layout{Format: asset.JSON}
	const clean = "{\n  \"a\": 1\n}\n"
	want := string(attach(t, layout, []byte(clean), "ours", "Start", "Stop"))
	for name, save := range map[string]func(string) string{
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"tabs":             func(s string) string { return strings.ReplaceAll(s, "  ", "\t") },
		"four spaces":      func(s string) string { return strings.ReplaceAll(s, "  ", "    ") },
		"no final newline": strings.TrimSpace,
	} {
		assert.Equal(t, save(want), string(attach(t, layout, []byte(save(clean)), "ours", "Start", "Stop")), name)
	}
}

func TestRemovalKeepsCommentsAddedLater(t *testing.T) {
	layout := asset.Layout{Format: asset.JSONC}
	for before, after := range map[string]string{
		"{\"hooks\": {\"Stop\": [ // why\n{\"hooks\": [{\"command\": \"ours 1\"}]}]}}":         "{\"hooks\": {\"Stop\": [ // why\n]}}",
		"{\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"ours 1\"}]}, // why\n {}]}}":     "{\"hooks\": {\"Stop\": [// why\n {}]}}",
		"// mine\n{\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"ours 1\"}]}]}}":         "// mine\n{}",
		"{\"hooks\": {\"Stop\": [{}, /* a */ {\"hooks\": [{\"command\": \"ours 1\"}]} /**/]}}": "{\"hooks\": {\"Stop\": [{} /* a */ /**/]}}",
	} {
		assert.Equal(t, after, string(attach(t, layout, []byte(before), "ours")))
	}
}

func TestPositionalRemovalMovesNothing(t *testing.T) {
	layout := asset.Layout{Format: asset.JSON, Positional: true}
	both := attach(t, layout, attach(t, layout, nil, "first", "Stop"), "second", "Stop")
	one := attach(t, layout, both, "first")
	entries, err := layout.Entries(one)
	require.NoError(t, err)
	assert.Equal(t, []asset.Entry{{Hook: "Stop", Command: "second <new>", Timeout: 6 * time.Second, Group: 1}}, entries)
	assert.Equal(t, string(both), string(attach(t, layout, one, "first", "Stop")), "the vacant place is used again")
	assert.Nil(t, attach(t, layout, one, "second"))
}

func TestMergeRefuses(t *testing.T) {
	for _, test := range []struct {
		format     asset.Format
		file, want string
		unreadable bool
	}{
		{asset.JSON, "{\n  \"a\": }", "line 2, column 8", true},
		{asset.JSON, "{\n // note\n}", "line 2, column 2: the harness does not accept a comment", true},
		{asset.JSON, `{"a": [1,]}`, "line 1, column 9: the harness does not accept a trailing comma", true},
		{asset.JSONC, `{/* , */"a": 1 ,}`, "line 1, column 16: the harness does not accept a trailing comma", true},
		{asset.JSON, "\xff\xfe{\x00}\x00", "save it as UTF-8", true},
		{asset.JSON, strings.Repeat("[", 1<<20), "over the limit", true},
		{asset.JSON, `[]`, "the file must be an object", false},
		{asset.JSON, `{"hooks": []}`, `line 1, column 11: "hooks" must be an object`, false},
		{asset.JSON, `{"hooks": {"Stop": {}}}`, `"Stop" must be a list`, false},
		{"toml", ``, "unknown settings format", false},
	} {
		_, err := asset.Layout{Format: test.format}.Merge([]byte(test.file), []asset.Entry{{Hook: "Stop", Command: "x"}}, func(string) bool { return false })
		require.ErrorContains(t, err, test.want)
		if test.unreadable {
			assert.ErrorIs(t, err, contract.ErrUnreadable)
		}
	}
}

func TestSetAndDeleteJSON(t *testing.T) {
	path := []string{"plugins", "a/b", "on"}
	for _, file := range [][]byte{nil, {}, []byte("{}"), []byte("{\n  \"plugins\": {\n    \"x\": 1, // x\n  },\n}\n")} {
		set, err := asset.SetJSON(file, path, json.RawMessage("true"))
		require.NoError(t, err)
		var got struct{ Plugins map[string]json.RawMessage }
		require.NoError(t, asset.DecodeJSON(slices.Clone(set), &got))
		assert.JSONEq(t, `{"on": true}`, string(got.Plugins["a/b"]))
		again, err := asset.SetJSON(set, path, json.RawMessage("true"))
		require.NoError(t, err)
		assert.Equal(t, set, again)
		deleted, err := asset.DeleteJSON(set, path)
		require.NoError(t, err)
		assert.Equal(t, file, deleted)
	}
}
