package claudehooks

import (
	"bytes"
	"encoding/json"
)

// largeValue is the size from which a value is worth keeping out of the tree.
const largeValue = 4 << 10

// eraseForeign overwrites each large top-level value that no hook depends on, such
// as years of permissions, with a zero. Lines and columns stay. It stops at what is
// not plain JSON, which leaves the rest to the limits.
func eraseForeign(text []byte) {
	if len(text) < largeValue {
		return
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return
	}
	for value := (json.RawMessage{}); decoder.More(); {
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return
		}
		if len(value) < largeValue || key == "hooks" || key == "env" || key == "disableAllHooks" {
			continue
		}
		end := int(decoder.InputOffset())
		erased := text[end-len(value) : end]
		for i, c := range erased {
			if c != '\n' {
				erased[i] = ' '
			}
		}
		erased[0] = '0'
	}
}
