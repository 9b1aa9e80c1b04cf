package native

import (
	"encoding/json"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/fixtures"
)

func FuzzReadValueAgreesWithTheDecoder(f *testing.F) {
	for _, input := range []string{
		``, ` `, `{}`, " \r\n{\"a\":{\"b\":[{}]}}\n{", `{"a":"}\"}{"}x`, `{"a":"\\"}"`, `{"a":"\`, `{"a":}`, `{"a" 1`, `[{}]`, `7`, `}`, `x{}`,
		`{"a":"` + strings.Repeat(`\"}`, 20_000) + `"}`,
	} {
		f.Add(input)
	}
	constructed, err := fs.Glob(fixtures.Corpus(), "constructed/*/*.json")
	require.NoError(f, err)
	for _, name := range constructed {
		input, err := fs.ReadFile(fixtures.Corpus(), name)
		require.NoError(f, err)
		f.Add(string(input))
	}
	f.Fuzz(func(t *testing.T, input string) {
		var want json.RawMessage
		wantErr := json.NewDecoder(strings.NewReader(input)).Decode(&want)
		for _, from := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			got, err := readValue(from)
			if wantErr != nil {
				assert.False(t, err == nil && json.Valid(got))
				continue
			}
			require.NoError(t, err)
			assert.Equal(t, string(want), string(got))
		}
		if wantErr == nil && want[0] == '{' {
			_, err := readValue(io.MultiReader(strings.NewReader(input), iotest.ErrReader(io.ErrNoProgress)))
			assert.NoError(t, err, "an input that stays open is not read past its object")
		}
	})
}
