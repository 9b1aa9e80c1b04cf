package claude

import (
	"bytes"
	"encoding/json"
)

// maxTableKeys is far more than anyone's projects, plugins or variables.
const maxTableKeys = 20_000

// A table is a JSON object of which only so many keys are kept. Claude Code's state
// file cannot be refused for its size, and a map costs many times its text.
type table[V any] map[string]V

func (t *table[V]) UnmarshalJSON(data []byte) error {
	if data[0] == '{' && bytes.Count(data, []byte(":")) > maxTableKeys {
		data = firstMembers(data)
	}
	return json.Unmarshal(data, (*map[string]V)(t))
}

// firstMembers cuts a valid object short.
func firstMembers(object []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token()
	for range maxTableKeys {
		if !decoder.More() {
			return object
		}
		_, _ = decoder.Token()
		_ = decoder.Decode(&struct{}{}) // a value of any type is passed over
	}
	end := decoder.InputOffset()
	return append(object[:end:end], '}')
}
