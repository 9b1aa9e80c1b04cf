package openclaw

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

func addKey(file []byte) ([]byte, error) {
	return asset.SetJSON(file, []string{"plugins", "added"}, json.RawMessage("true"))
}

func TestThroughJSONKeepsSpelling(t *testing.T) {
	for _, file := range []string{
		`{plugins: {a: 1}}`,
		`{'plugins' : {a: 'it\'s "x": y', b: '', $c: "d: 'e'", é: '😀'}}`,
		"\ufeff{\r\n  // it's a: comment\r\n  plugins: { /* b: 'c */ url: 'http://x', },\r\n}\r\n",
		`{a: 'a', "plugins": {"a": "a"}}`,
	} {
		added, err := throughJSON([]byte(file), addKey)
		require.NoError(t, err, file)
		assert.Contains(t, string(added), `"added"`)
		removed, err := throughJSON(added, func(file []byte) ([]byte, error) {
			var got struct{ Plugins map[string]json.RawMessage }
			require.NoError(t, asset.DecodeJSON(file, &got))
			assert.Greater(t, len(got.Plugins), 1, "the key joins the object that was there")
			return asset.DeleteJSON(file, []string{"plugins", "added"})
		})
		require.NoError(t, err)
		assert.Equal(t, file, string(removed))
	}
}

func TestThroughJSONRefuses(t *testing.T) {
	_, err := throughJSON([]byte("{\n  port: 0xff}"), addKey)
	assert.ErrorContains(t, err, "line 2")
	_, err = throughJSON([]byte(`{ab: 1, x: "\u0061b"}`), addKey)
	assert.ErrorContains(t, err, "cannot be edited safely")
}

func TestOnlyJSON5HasTheLowLimit(t *testing.T) {
	models := `[` + strings.Repeat(`{"id": "vendor/model"}, `, 20_000) + `{}]}`
	added, err := throughJSON([]byte("\ufeff"+`{"models": `+models), addKey)
	require.NoError(t, err)
	assert.Contains(t, string(added), `"added"`)
	_, err = throughJSON([]byte(`{models: `+models), addKey)
	assert.ErrorContains(t, err, "192 KiB")
}

func TestAnEmptyConfigOutlastsItsEntry(t *testing.T) {
	added, err := throughJSON([]byte{}, addKey)
	require.NoError(t, err)
	removed, err := throughJSON(added, func(file []byte) ([]byte, error) { return asset.DeleteJSON(file, []string{"plugins", "added"}) })
	require.NoError(t, err)
	assert.Equal(t, []byte{}, removed)
}
