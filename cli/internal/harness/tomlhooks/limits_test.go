package tomlhooks_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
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
