package asset_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// drawSettings draws a settings file as anyone might have saved it.
func drawSettings(t *rapid.T, comments bool) []byte {
	spaces := []string{"", "", " ", "\n", "\n  ", "\n\n\t", " \n"}
	if comments {
		spaces = append(spaces, " // note, {\n", "/* a\n\n] */", "\n  // b \n  ")
	}
	space := func() string { return rapid.SampledFrom(spaces).Draw(t, "space") }
	join := func(open, end string, items ...string) string {
		var kept []string
		for _, item := range items {
			if rapid.Bool().Draw(t, "keep") {
				kept = append(kept, space()+item+space())
			}
		}
		if len(kept) == 0 {
			return open + space() + end
		}
		return open + strings.Join(kept, ",") + end
	}
	list := func() string {
		group := func() string {
			return `{"hooks":` + space() + join("[", "]", `{"command": "lint"}`, `{"type": "prompt"}`) + "}"
		}
		return join("[", "]", group(), group())
	}
	hooks := join("{", "}", `"Start":`+space()+list(), `"Other":`+list(), `"Stop": `+list())
	text := space() + join("{", "}", `"n": 12345678901234567890123`, `"hooks":`+space()+hooks, `"s": "\u00e9é//"`) + space()
	switch rapid.IntRange(0, 20).Draw(t, "kind") {
	case 19:
		return nil
	case 20:
		text = rapid.SampledFrom([]string{"", "\n", " "}).Draw(t, "blank")
	}
	if rapid.Bool().Draw(t, "CRLF") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "BOM") + text)
}

func TestAddingThenRemovingRestoresAnyJSON(t *testing.T) {
	hooks := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"Start", "Stop", "End"}), 1, 3, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		layout := asset.Layout{
			Format:     rapid.SampledFrom([]asset.Format{asset.JSON, asset.JSONC}).Draw(t, "format"),
			Positional: rapid.Bool().Draw(t, "positional"),
		}
		original := drawSettings(t, layout.Format == asset.JSONC)
		checkRoundTrip(t, layout, original, hooks.Draw(t, "a"), hooks.Draw(t, "b"), rapid.Permutation([]string{"a", "b"}).Draw(t, "order"))
	})
}

func checkRoundTrip(t require.TestingT, layout asset.Layout, original []byte, a, b, removals []string) {
	before, err := layout.Entries(original)
	require.NoError(t, err)
	file := attach(t, layout, attach(t, layout, original, "a", a...), "b", b...)
	require.Equal(t, string(file), string(attach(t, layout, file, "a", a...)), "a second merge changes nothing")
	after, err := layout.Entries(file)
	require.NoError(t, err)
	require.Len(t, after, len(before)+len(a)+len(b))
	require.Subset(t, after, before, "foreign entries keep their places")
	for _, client := range removals {
		file = attach(t, layout, file, client)
	}
	require.Equal(t, string(original), string(file))
	require.Equal(t, original == nil, file == nil)
}

func FuzzMergeJSON(f *testing.F) {
	for _, seed := range []string{"", "{}", "\ufeff{\r\n}", `{"hooks": {"Stop": [ /* a */ ]}} // b`, `{"hooks":{"Stop":[{"hooks":[{"command":"x","timeout":1e99}]},3]},"hooks":{}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		layout := asset.Layout{Format: asset.JSONC}
		entries, _ := layout.Entries(file)
		ours := slices.ContainsFunc(entries, func(e asset.Entry) bool {
			return strings.HasPrefix(e.Command, "a ") || strings.HasPrefix(e.Command, "b ")
		})
		_, _ = layout.Merge(file, nil, func(string) bool { return true }) // must not panic
		_, err := layout.Merge(file, []asset.Entry{{Hook: "Stop", Command: "new"}}, func(string) bool { return false })
		if err == nil && !ours {
			checkRoundTrip(t, layout, file, []string{"Stop"}, []string{"Stop"}, []string{"a", "b"})
		}
	})
}
