package claudehooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

const guardFile = "{\"hooks\": {\n\"PreToolUse\": [{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"guard é\", \"timeout\": 5}]}]\n}}\n"

// load returns a profile for a plugin with that hooks file.
func load(t *testing.T, hooks string) *profiles.Profile {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "hooks"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "hooks", "hooks.json"), []byte(hooks), 0o600))
	profile := `{"schema_version": "lifeloop.profile.v1", "id": "p", "protocol": "claude", "hooks": "hooks/hooks.json"}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "p.json"), []byte(profile), 0o600))
	loaded, err := Load(dir, "p.json")
	require.NoError(t, err)
	return loaded
}

// on returns a hooks file with one group.
func on(event, matcher string, commands ...string) string {
	var hooks []string
	for _, command := range commands {
		hooks = append(hooks, fmt.Sprintf(`{"type": "command", "command": %s}`, marshal(command)))
	}
	return fmt.Sprintf(`{"hooks": {%q: [{"matcher": %q, "hooks": [%s]}]}}`, event, matcher, strings.Join(hooks, ","))
}

func TestAPinCoversTheHooksAndNothingElse(t *testing.T) {
	pin := load(t, guardFile).Pin()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(guardFile)
	require.NoError(t, err)
	own := marshal(asset.Invocation{Bin: "lifeloop", Host: "claude", Profile: "notes.json"}.Guarded(true))
	for _, same := range []string{
		utf16, "\ufeff" + guardFile, strings.ReplaceAll(guardFile, "\n", "\r\n"), guardFile + "// a remark",
		strings.Replace(guardFile, "{", `{"model": "other",`, 1),
		strings.Replace(guardFile, "\n", `"Stop": [{"hooks": [{"type": "command", "command": `+string(own)+`}]}],`, 1),
	} {
		assert.Equal(t, pin, load(t, same).Pin(), same)
	}
	for from, to := range map[string]string{"guard": "other", "Bash": "Edit", "5": "6", "Pre": "Post", "{": `{"env": {"ENV": "x"},`} {
		assert.NotEqual(t, pin, load(t, strings.Replace(guardFile, from, to, 1)).Pin(), to)
	}
}

func TestAFaultHasItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "not JSON: line",
		"{\n  \"hooks\": ]}":  "line 2, column 12",
		"{\n\"a\": \"\xe9\"}": "line 2, column 7: this is not UTF-8",
		"[]":                  "line 1, column 1: the file must be an object",
		`{"Stop": []}`:        `line 1, column 10: Stop must be inside {"hooks"`,
		`{"hooks": {"Stop": [{"type": "command"}]}}`:  "line 1, column 21: each item of Stop must be like",
		strings.Replace(guardFile, "5", `"5"`, 1):     "line 2, column 100: `timeout` must be a number",
		strings.Replace(guardFile, `"Bash"`, "[]", 1): "line 2, column 28: `matcher` must be a string",
		on("Stop", "", ""):                            "needs a `command`",
		strings.Repeat("[", maxFileBytes):             "lists and objects",
	} {
		_, err := parseFile([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestLimitsPassOverScriptsAndComments(t *testing.T) {
	script := strings.Repeat(`f({a: [1, 2]}, \"//\", '\\');`, 3_000)
	for _, comment := range []string{"", "/*/ \" [ */", "// \" /*\n"} {
		file, err := parseFile([]byte(comment + strings.Replace(guardFile, "guard é", script, 1)))
		require.NoError(t, err, comment)
		assert.Len(t, file.Hooks, 1)
		_, err = parseFile([]byte(comment + `["\\", ` + strings.Repeat("[", maxBrackets)))
		assert.ErrorContains(t, err, "lists and objects", comment)
	}
}

func TestMatchersGiveTheKindsOfTool(t *testing.T) {
	for matcher, want := range map[string][]contract.ToolKind{
		"Bash":            {contract.ToolShell},
		"^(Edit|Write)$":  {contract.ToolEdit},
		"Read, TodoWrite": {contract.ToolOther, contract.ToolRead},
		"mcp__github__.*": {contract.ToolMCP},
		// These also match an MCP tool with such a name.
		"Edit.*": nil, "^Edit|Write$": nil, "": nil,
	} {
		assert.Equal(t, want, load(t, on(preToolUse, matcher, "x")).Tools, matcher)
	}
}

func TestLargeSettingsBesideTheHooksAreNotCounted(t *testing.T) {
	const hooks = `"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}, "env": {"A": "b"}}`
	permissions := `{"permissions": [` + strings.Repeat("\"Bash(a)\",\n", 2*maxCommas) + `""], `
	want, err := parseFile([]byte("{" + hooks))
	require.NoError(t, err)
	got, err := parseFile([]byte(permissions + hooks))
	require.NoError(t, err)
	assert.Equal(t, want, got)
	_, err = parseFile([]byte(permissions + `"hooks": 1}`))
	assert.ErrorContains(t, err, "line 10001, column 15")
}

func FuzzHooksFile(f *testing.F) {
	f.Add([]byte(guardFile))
	f.Add([]byte(`{"env": {"A": 1}, "hooks": {"X": 1, "Stop": [{"hooks": [{"type": "command", "command": "a", "args": [], "timeout": 1e999}]}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parseFile(data)
		if err != nil {
			return
		}
		again := fileOf(&profiles.Profile{Command: []string{"", string(marshal(file))}})
		require.Len(t, again.Hooks, len(file.Hooks))
		for _, h := range again.Hooks {
			assert.Positive(t, h.timeout())
			assert.NotEmpty(t, h.String())
		}
	})
}
