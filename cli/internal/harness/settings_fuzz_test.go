package harness_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
	"github.com/lifeloop-dev/lifeloop/fixtures"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

var settingsFormats = []struct {
	extension string
	editor    harness.Editor
	// decode reads a file with the format's library alone.
	decode func(text []byte, into any) error
	seeds  []string
}{
	{".json", asset.Layout{Format: asset.JSON, Positional: true}, json.Unmarshal, []string{
		"", "\ufeff{\r\n}", `{"hooks":{"Stop":[{"hooks":[{"command":"x","timeout":1e99}]},3]},"hooks":{"Stop":[]}}`,
	}},
	{".json", asset.Layout{Format: asset.JSONC, Env: "A=b"}, unmarshalJSONC, []string{
		`{"hooks": {"Stop": [ /* a */ ]}} // b`, "// a\n{\n\t\"n\": [1, {}] // b\n}\n",
	}},
	{".yaml", asset.Layout{Format: asset.YAML}, yaml.Unmarshal, []string{
		"{}\n", "---\nhooks: {} # a\nb: |\n  # c\n", "a: &a\n    b: [1]\nhooks:\n  Stop: []\n  Start:\n  - command: >\n      x\n  # d\nc: *a",
		"a: |\n  " + strings.Repeat(",", 4_000) + "\n",
	}},
	{".toml", tomlhooks.Layout{}, toml.Unmarshal, []string{
		"", "\ufeffa = '''\r\n[[hooks]]'''\r\n", "a.b = [1, {c = 2}] # d\n[[ \"hooks\" ]]\ncommand = 'x'\n[e.f]",
	}},
}

func unmarshalJSONC(text []byte, into any) error {
	standard, err := hujson.Standardize(slices.Concat(text, []byte("\n")))
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// fairRefusals match the documented causes for refusing a file that its library reads.
var fairRefusals = regexp.MustCompile(`not UTF-8|neither LF nor CRLF|after the first document|already defined|cannot be edited safely`)

// mayRefuse reports whether a valid file could deserve an error. That takes a size
// that could pass a limit, a documented cause, or "hooks" of another shape.
func mayRefuse(text string, settings map[string]any, err error) bool {
	_, hasHooks := settings["hooks"]
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return len(text) > 10_000 || strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, "- ") > 90 || strings.Contains(text, "*")
	case settings == nil, fairRefusals.MatchString(err.Error()):
		return true
	}
	return hasHooks && (strings.Contains(err.Error(), "must be") || strings.Contains(err.Error(), "hooks") || strings.Contains(err.Error(), "toml: cannot"))
}

// renderedFiles returns the corpus's settings files with that extension.
func renderedFiles(f *testing.F, extension string) (files []string) {
	names, err := fs.Glob(fixtures.Corpus(), "assets/*.json")
	require.NoError(f, err)
	for _, name := range names {
		var assets struct {
			Scopes []struct {
				Files []struct {
					Path     string `json:"relative_path"`
					Contents string
				}
			}
		}
		data, err := fs.ReadFile(fixtures.Corpus(), name)
		require.NoError(f, err)
		require.NoError(f, json.Unmarshal(data, &assets))
		for _, file := range assets.Scopes[0].Files {
			if path.Ext(file.Path) == extension {
				files = append(files, file.Contents)
			}
		}
	}
	require.NotEmpty(f, files)
	return files
}

// isSubsequence reports whether whole is part with bytes put in.
func isSubsequence(part, whole []byte) bool {
	for _, c := range whole {
		if len(part) > 0 && part[0] == c {
			part = part[1:]
		}
	}
	return len(part) == 0
}

func FuzzSettings(f *testing.F) {
	for i, format := range settingsFormats {
		for _, file := range append(renderedFiles(f, format.extension), format.seeds...) {
			_, err := format.editor.Merge([]byte(file), nil, func(string) bool { return false })
			require.NoError(f, err, "every seed is valid: %q", file)
			f.Add(uint8(i), file)
		}
	}
	ours := func(command string) bool { return strings.HasPrefix(command, "ours ") }
	wanted := func(command string) []asset.Entry {
		return []asset.Entry{{Hook: "Stop", Command: command, Timeout: time.Second}, {Hook: "Start", Command: command}}
	}
	f.Fuzz(func(t *testing.T, selector uint8, text string) {
		format, original := settingsFormats[int(selector)%len(settingsFormats)], []byte(text)
		editor := format.editor
		foreign, unreadable := editor.Entries(original)
		if emptied, err := editor.Merge(original, nil, func(string) bool { return true }); err == nil {
			left, err := editor.Entries(emptied)
			require.NoError(t, err)
			require.Empty(t, left, "every entry can be taken out")
		}
		added, err := editor.Merge(original, wanted("ours 1"), ours)
		require.Equal(t, text, string(original), "the caller's bytes are not written to")
		var settings map[string]any
		decode := func(file []byte) error { return format.decode(bytes.TrimPrefix(file, []byte("\ufeff")), &settings) }
		if err != nil {
			require.True(t, decode(original) != nil || mayRefuse(text, settings, err), "a valid file is refused: %v", err)
			return
		}
		require.NoError(t, unreadable)
		require.NoError(t, decode(added), "%q", added)
		again, err := editor.Merge(added, wanted("ours 1"), ours)
		require.NoError(t, err)
		require.Equal(t, string(added), string(again), "adding twice changes nothing")
		if strings.Contains(text, "vacant") || slices.ContainsFunc(foreign, func(e asset.Entry) bool { return ours(e.Command) }) {
			return // the file holds what is ours to change
		}

		require.True(t, isSubsequence(original, added), "adding deletes nothing: %q", added)
		found, err := editor.Entries(added)
		require.NoError(t, err)
		require.Len(t, found, len(foreign)+2)
		require.Subset(t, found, foreign, "foreign entries keep their places")
		edited, err := editor.Merge(added, wanted("ours '2' # \"é\""), ours)
		require.NoError(t, err)
		removed, err := editor.Merge(edited, nil, ours)
		require.NoError(t, err, "%q", edited)
		require.Equal(t, text, string(removed), "removing restores the file from %q", edited)
	})
}
