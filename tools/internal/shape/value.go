package shape

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
)

// Parse decodes a stream of JSON values, keeping numbers as they are written.
// Anything else holds none.
func Parse(data []byte) []any {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var values []any
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			return nil
		}
		values = append(values, value)
	}
}

// Walk visits a decoded value and all that it holds, in a fixed order.
func Walk(path string, value any, visit func(path string, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			Walk(path+"."+key, value[key], visit)
		}
	case []any:
		for _, element := range value {
			Walk(path+"[]", element, visit)
		}
	}
}

// KindOf names the JSON type of a decoded value.
func KindOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case nil:
		return "null"
	}
	return "number"
}
