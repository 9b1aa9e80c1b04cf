package asset

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// catalog is a list of providers as Hermes saves it, with each model in one form.
func catalog(form string) string {
	var text strings.Builder
	text.WriteString("custom_providers:\n- name: gateway\n# Found.\n\n  models:\n")
	for i := range 4_000 {
		fmt.Fprintf(&text, form, i)
	}
	return text.String()
}

func TestACatalogInYAMLIsPassedOver(t *testing.T) {
	const theirs = "hooks:\n  open:\n  - command: theirs\n"
	for _, form := range []string{"    a/%d:free: {}\n", "  - a/%d\n", "    a/%d:\n      context_length: 9\n"} {
		large := catalog(form)
		for _, file := range []string{
			"model: m\n" + strings.TrimSuffix(large, "\n"),
			"\ufeff" + large + theirs + "model: m\n",
			strings.ReplaceAll("---\nmodel: m\n"+theirs+large, "\n", "\r\n"),
		} {
			added, err := yamlLayout.Merge([]byte(file), yamlWanted, isOursInYAML)
			require.NoError(t, err)
			found, err := yamlLayout.Entries(added)
			require.NoError(t, err)
			assert.Len(t, found, len(yamlWanted)+strings.Count(file, "theirs"))
			removed, err := yamlLayout.Merge(added, nil, isOursInYAML)
			require.NoError(t, err)
			assert.Equal(t, file, string(removed))

			var settings struct{ Model string }
			require.NoError(t, DecodeYAML(added, &settings))
			assert.Equal(t, "m", settings.Model)
			assert.ErrorIs(t, DecodeYAML(added, &yamlMap{}), errors.ErrUnsupported, "what was passed over is not taken for empty")
		}
	}
}

func TestLargeHooksAndAnchorsAreNotPassedOver(t *testing.T) {
	for _, file := range []string{
		strings.Replace(catalog("  - a%d\n"), "custom_providers", "hooks", 1),
		catalog("  - &a%d a\n") + "model: *a1\n",
	} {
		_, err := yamlLayout.Entries([]byte(file))
		assert.ErrorContains(t, err, "3000 items")
	}
}

func TestAFileWithinTheLimitsIsReadWhole(t *testing.T) {
	file := "models:\n" + strings.Repeat("  - a\n", 2_000)
	var settings struct{ Models []string }
	require.NoError(t, DecodeYAML([]byte(file), &settings))
	assert.Len(t, settings.Models, 2_000)
	_, err := yamlLayout.Merge([]byte(file+"  - [a\n"), yamlWanted, isOursInYAML)
	assert.ErrorContains(t, err, "not usable YAML")
}

func TestAnEditMayTakeAFileAcrossTheLimit(t *testing.T) {
	file := "models:\n" + strings.Repeat("  - a\n", maxYAMLItems-3)
	added, err := yamlLayout.Merge([]byte(file), yamlWanted, isOursInYAML)
	require.NoError(t, err)
	removed, err := yamlLayout.Merge(added, nil, isOursInYAML)
	require.NoError(t, err)
	assert.Equal(t, file, string(removed))
}

func TestATextThatEndsACatalogIsNotChanged(t *testing.T) {
	file := catalog("  - a%d\n") + "  note: |\n    text"
	_, err := yamlLayout.Merge([]byte(file), yamlWanted, isOursInYAML)
	assert.ErrorContains(t, err, "cannot be edited safely", "the text would gain a newline")
	_, err = yamlLayout.Merge([]byte(file+"\nhooks:\n  open:\n    # Why.\n    - command: ours\n"), nil, isOursInYAML)
	assert.ErrorContains(t, err, "cannot be edited safely", "the comment would join the text")
	_, err = yamlLayout.Merge([]byte(file+"\n"), yamlWanted, isOursInYAML)
	assert.NoError(t, err)
}

func TestWhatOnlyLooksLikeABlockIsNotPassedOver(t *testing.T) {
	items := strings.Repeat("  - a\n", maxYAMLItems+1)
	for _, file := range []string{
		"model: 'm\nmodels:\n" + items + "end'\nlarge:\n" + items,
		"{\nmodels:\n  [" + strings.Repeat("a,", maxYAMLItems) + "], model: m\n}\n",
	} {
		assert.ErrorIs(t, DecodeYAML([]byte(file), new(struct{ Model string })), errors.ErrUnsupported)
	}
}
