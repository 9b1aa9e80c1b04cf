package probe

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Pick returns a JSON value with only the fields at the given paths, written
// as for [Recording]. It returns nil for a record that is not JSON.
func Pick(record json.RawMessage, paths ...string) json.RawMessage {
	return filterFields(record, paths, true)
}

func omit(record json.RawMessage, paths ...string) json.RawMessage {
	return filterFields(record, paths, false)
}

// filterFields keeps either the fields at the paths or all the others, with
// their keys sorted.
func filterFields(value json.RawMessage, paths []string, keep bool) json.RawMessage {
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case json.Unmarshal(value, &list) == nil && list != nil:
		for i := range list {
			list[i] = filterFields(list[i], paths, keep)
		}
		return marshal(list)
	case json.Unmarshal(value, &fields) == nil && fields != nil:
		for key, field := range fields {
			named, below := slices.Contains(paths, key), pathsBelow(paths, key)
			switch {
			case !named && len(below) > 0:
				fields[key] = filterFields(field, below, keep)
			case named != keep:
				delete(fields, key)
			}
		}
		return marshal(fields)
	case json.Valid(value):
		return value
	}
	return nil
}

func pathsBelow(paths []string, key string) []string {
	var below []string
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(path, key+"."); ok {
			below = append(below, rest)
		}
	}
	return below
}

// marshal encodes a value that always encodes, and leaves angle brackets as
// they are.
func marshal(value any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(buffer.Bytes())
}
