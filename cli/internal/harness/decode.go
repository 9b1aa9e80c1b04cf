package harness

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Unmarshal decodes a hook's input. Under the loose keys, whose form is not the
// harness's to promise, it passes over a value that does not fit.
func Unmarshal[T any](data []byte, into *T, loose ...string) error {
	err := json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path starts with the struct's name where the key is in a family's embedded Input.
		mismatch.Field = strings.TrimPrefix(mismatch.Field, "Input.")
		if key, _, _ := strings.Cut(mismatch.Field, "."); slices.Contains(loose, key) {
			return nil
		}
	}
	return err
}

// ContentText returns the text in decoded JSON that is a string, content blocks,
// or what holds those. Each text starts a line.
func ContentText(content any) string { return strings.Join(appendTexts(nil, content), "\n") }

func appendTexts(texts []string, content any) []string {
	switch content := content.(type) {
	case string:
		return append(texts, content)
	case map[string]any:
		return appendTexts(appendTexts(texts, content["text"]), content["content"])
	case []any:
		for _, block := range content {
			texts = appendTexts(texts, block)
		}
	}
	return texts
}

// RestOfString returns data up to the quote that closes a JSON string.
func RestOfString(data []byte) []byte {
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return data[:i]
		}
	}
	return data
}
