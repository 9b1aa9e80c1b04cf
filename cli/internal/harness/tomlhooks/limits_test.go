package tomlhooks_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

func TestLimitsPassOverStringsAndComments(t *testing.T) {
	for _, form := range []string{`1 # it's X`, `"\"X\\"`, `'X\'`, "\"\"\"\n\"X\"\"\"\"", "'''X\n'''''", `["", 'X']`, `"#X"`} {
		file := "a = " + strings.Replace(form, "X", strings.Repeat("=,.[{", 20_000), 1) + "\n"
		_, err := layout.Entries([]byte(file))
		require.NoError(t, err, form)
		_, err = layout.Entries([]byte(file + "b = [" + strings.Repeat("0,", 10_000) + "]"))
		assert.ErrorContains(t, err, "7000 items", form)
	}
	_, err := layout.Entries([]byte("a = " + strings.Repeat(`["]",`, 101) + strings.Repeat("]", 101)))
	require.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "100 levels")
	_, err = tomlhooks.Split([]byte(strings.Repeat("[p.a]\n", 15_001)), "[p.")
	assert.ErrorContains(t, err, "15000 tables")
}

func TestACatalogOfModelsIsWithinTheLimits(t *testing.T) {
	const theirs = "[[hooks]]\nevent = 'Stop'\ncommand = 'theirs'\n"
	var text strings.Builder
	text.WriteString(theirs)
	for i := range 2_000 {
		fmt.Fprintf(&text, "[models.'a/%d']\nsize = 1\ncapabilities = ['a', 'b', 'c']\n[models.'a/%[1]d'.overrides]\nsize = 2\n", i)
	}
	file := []byte(text.String() + theirs)

	added, err := layout.Merge(file, []asset.Entry{{Hook: "Stop", Command: "ours"}}, ours)
	require.NoError(t, err)
	found, err := layout.Entries(added)
	require.NoError(t, err)
	assert.Len(t, found, 3)
	removed, err := layout.Merge(added, nil, ours)
	require.NoError(t, err)
	assert.Equal(t, string(file), string(removed))

	type model struct {
		Size      int
		Overrides struct{ Size int }
	}
	var settings struct{ Models map[string]model }
	require.NoError(t, tomlhooks.Decode(file, &settings))
	require.Len(t, settings.Models, 2_000)
	for name, got := range settings.Models {
		require.Equal(t, [2]int{1, 2}, [2]int{got.Size, got.Overrides.Size}, name)
	}
	_, err = layout.Entries(append(file, "a = ]"...))
	assert.ErrorContains(t, err, "line 10007")
}
