package wire

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Marshal returns v as compact JSON with <, > and & left as they are, so that
// metadata passes through unchanged.
func Marshal(v any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

// Quote returns text as a JSON string for the model's context. Angle brackets
// are escaped, so that no harness rewrites a body and no body closes a
// harness's wrapper.
func Quote(text string) string {
	quoted, _ := Marshal(text) // a string always encodes
	return strings.ReplaceAll(strings.ReplaceAll(string(quoted), "<", `\u003c`), ">", `\u003e`)
}
