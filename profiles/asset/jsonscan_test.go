package asset

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
)

// FuzzScanAgreesWithTheTree holds the scanner to the parser that it spares.
func FuzzScanAgreesWithTheTree(f *testing.F) {
	for _, seed := range []string{
		`{}`, `[]`, `{,}`, `{"a":[1,],}// z`, "// a\u2028\n{}", `{"k":1/**/,"\u006b":{"b":"\"}"}/*/*/,"c":[[],{}]}`, `{"k":[1,/**/2],"a":[,]}`, `{"k":"x"} /*`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if !utf8.Valid(file) || isBlank(file) || bytes.HasPrefix(file, []byte(bom)) || len(file) > maxTreeDepth {
			return
		}
		var want, got map[string]json.RawMessage
		decode := func(file []byte, into *map[string]json.RawMessage) bool {
			standard, err := hujson.Minimize(append(bytes.Clone(file), '\n'))
			return err == nil && standard[0] == '{' && json.Unmarshal(standard, into) == nil
		}
		valid := decode(file, &want)
		require.Equal(t, valid, DecodeJSON(file, &struct{}{}) == nil)
		edited, err := SetJSON(file, []string{"k"}, json.RawMessage(`"new"`))
		require.Equal(t, valid, err == nil, "%v", err)
		if !valid {
			return
		}
		_, had := want["k"]
		want["k"] = json.RawMessage(`"new"`)
		require.True(t, decode(edited, &got), "%q", edited)
		require.Equal(t, want, got)

		removed, err := DeleteJSON(edited, []string{"k"})
		require.NoError(t, err)
		if !had {
			require.Equal(t, string(file), string(removed))
		} else if removed != nil && !isBlank(removed) {
			require.True(t, decode(removed, &got), "%q", removed)
		}
	})
}
