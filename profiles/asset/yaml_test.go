package asset

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

var (
	yamlLayout = Layout{Format: YAML}
	yamlWanted = []Entry{{Hook: "open", Command: "ours", Timeout: 6 * time.Second}, {Hook: "close", Command: "ours"}}
)

func isOursInYAML(command string) bool { return strings.HasPrefix(command, "ours") }

// yamlFiles holds a file before and after yamlWanted is added.
var yamlFiles = map[string][2]string{
	"empty":    {"", "\nhooks:\n  open:\n    - command: \"ours\"\n      timeout: 6\n  close:\n    - command: \"ours\"\n"},
	"comments": {"# Mine.\n", "# Mine.\n\nhooks:\n  open:\n    - command: \"ours\"\n      timeout: 6\n  close:\n    - command: \"ours\"\n"},
	"no hooks, four spaces and no last newline": {
		"model:\n    big: 12345678901234567890123 # why\n# The end.",
		"model:\n    big: 12345678901234567890123 # why\n# The end.\nhooks:\n    open:\n        - command: \"ours\"\n          timeout: 6\n    close:\n        - command: \"ours\"",
	},
	"foreign hooks": {
		"hooks:\n  # First.\n  open:\n    - command: >\n        lint\n        --all\n\n    - {command: other}  # Kept.\n  output_spill: {max_chars: 1}\n\n# Next.\nmodel: x\n",
		"hooks:\n  # First.\n  open:\n    - command: >\n        lint\n        --all\n\n    - {command: other}  # Kept.\n    - command: \"ours\"\n      timeout: 6\n  output_spill: {max_chars: 1}\n  close:\n    - command: \"ours\"\n\n# Next.\nmodel: x\n",
	},
	"a list as far left as its key": {
		"hooks:\n  open:\n  - command: lint\n  close:\n  - command: lint\nmodel: x\n",
		"hooks:\n  open:\n  - command: lint\n  - command: \"ours\"\n    timeout: 6\n  close:\n  - command: lint\n  - command: \"ours\"\nmodel: x\n",
	},
	"empty hooks": {
		"hooks: {} # None.\nmodel: x\n",
		"hooks: # was: {} # None.\n\n  open:\n    - command: \"ours\"\n      timeout: 6\n  close:\n    - command: \"ours\"\nmodel: x\n",
	},
	"empty lists": {
		"---\nhooks:\n  open: []\n  close:\n  # - command: old\n",
		"---\nhooks:\n  open: # was: []\n\n    - command: \"ours\"\n      timeout: 6\n  close:\n\n    - command: \"ours\"\n  # - command: old\n",
	},
	"an empty mapping": {"{}\n", "# was: {}\n\nhooks:\n  open:\n    - command: \"ours\"\n      timeout: 6\n  close:\n    - command: \"ours\"\n"},
}

func TestYAMLAddAndRemove(t *testing.T) {
	saved := map[string]func(string) string{
		"plain": func(text string) string { return text },
		"BOM":   func(text string) string { return bom + text },
		"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	}
	for name, file := range yamlFiles {
		for form, save := range saved {
			if file[0] == "" && form == "CRLF" {
				continue
			}
			t.Run(name+"/"+form, func(t *testing.T) {
				added, err := yamlLayout.Merge([]byte(save(file[0])), yamlWanted, isOursInYAML)
				require.NoError(t, err)
				assert.Equal(t, save(file[1]), string(added))
				again, err := yamlLayout.Merge(added, yamlWanted, isOursInYAML)
				require.NoError(t, err)
				assert.Equal(t, added, again)
				removed, err := yamlLayout.Merge(added, nil, isOursInYAML)
				require.NoError(t, err)
				assert.Equal(t, []byte(save(file[0])), removed)
			})
		}
	}
}

func TestYAMLFileComesAndGoes(t *testing.T) {
	added, err := yamlLayout.Merge(nil, yamlWanted, isOursInYAML)
	require.NoError(t, err)
	assert.Equal(t, yamlFiles["empty"][1][1:], string(added))
	removed, err := yamlLayout.Merge(added, nil, isOursInYAML)
	require.NoError(t, err)
	assert.Nil(t, removed)
}

// Hermes saves its own file with long strings folded and keys in its own order.
func TestYAMLEditsInPlace(t *testing.T) {
	merged, err := yamlLayout.Merge([]byte(`hooks:
  open:
  - timeout: 1 # Too short.
    command: ours --old
      --folded
    note: mine
  - command: lint
  gone:
  # About it.
  - command: ours
  - command: lint
`), yamlWanted[:1], isOursInYAML)
	require.NoError(t, err)
	assert.Equal(t, `hooks:
  open:
  - timeout: 6 # Too short.
    command: "ours"
    note: mine
  - command: lint
  gone:
  # About it.
  - command: lint
`, string(merged))
}

func TestYAMLRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"hooks: {open: [{command: lint}]}\n":                      "line 1: this YAML cannot be edited safely",
		"a: 1\nhooks:\n  open: [{command: lint}]\n":               "line 3: this YAML cannot be edited safely",
		"hooks:\n  open: &all\n    - command: lint\n  x: *all\n":  "line 2: this YAML cannot be edited safely",
		"base: &b\n  open: [{command: lint}]\nhooks:\n  <<: *b\n": "line 3: this YAML cannot be edited safely",
		"hooks:\n  open: lint\n":                                  `line 2: "open" must be a list`,
		"hooks:\n  - lint\n":                                      `line 1: "hooks" must be a mapping`,
	} {
		_, err := yamlLayout.Merge([]byte(file), yamlWanted, isOursInYAML)
		assert.ErrorContains(t, err, want, file)
	}
	for file, want := range map[string]string{
		"a: 1\nhooks:\n\topen: x\n": "line 3",
		"hooks:\nhooks:\n":          `line 2: mapping key "hooks" already defined`,
		"- a\n":                     "line 1: the file must be a mapping",
		"a: 1\n---\nb: 2\n":         "more after the first document",
	} {
		_, err := yamlLayout.Merge([]byte(file), yamlWanted, isOursInYAML)
		assert.ErrorIs(t, err, contract.ErrUnreadable, file)
		assert.ErrorContains(t, err, want, file)
	}
}

func FuzzYAML(f *testing.F) {
	for _, file := range yamlFiles {
		f.Add(file[0], `ours 'a "b"' \ 語`)
		f.Add(file[1], "ours\n\x7f")
	}
	f.Fuzz(func(t *testing.T, file, command string) {
		want := []Entry{{Hook: "open", Command: "ours" + command, Timeout: time.Second}}
		added, err := yamlLayout.Merge([]byte(file), want, isOursInYAML)
		if err != nil {
			return
		}
		again, err := yamlLayout.Merge(added, want, isOursInYAML)
		require.NoError(t, err)
		assert.Equal(t, added, again)
		removed, err := yamlLayout.Merge(added, nil, isOursInYAML)
		if err == nil && !strings.Contains(file, "ours") {
			before, _ := parseYAML([]byte(strings.TrimPrefix(file, bom)))
			after, _ := parseYAML([]byte(strings.TrimPrefix(string(removed), bom)))
			wantRest, wantList := before.meaningWithout("open", false)
			gotRest, gotList := after.meaningWithout("open", false)
			assert.Equal(t, wantRest, gotRest)
			assert.Len(t, gotList, len(wantList))
		}
	})
}
