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
