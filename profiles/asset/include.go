package asset

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tailscale/hujson"
)

// IncludeJSON adds a value under a top-level key that holds one value or a list
// of them, unless it is there. A single value that was there keeps its bytes, as
// the second of two.
func IncludeJSON(file []byte, key string, value json.RawMessage) ([]byte, error) {
	if !json.Valid(value) {
		return nil, errors.New("a JSON edit needs a valid value")
	}
	return editJSON(file, key, func(doc *document) ([]byte, error) {
		old := member(doc.root, key)
		switch {
		case old == nil:
			return doc.set(doc.root, []string{key}, value)
		case doc.is(old, value):
			return doc.text, nil
		case old.Value.Kind() != '[':
			return doc.splice(old.StartOffset, old.EndOffset, listStart(value)+string(doc.text[old.StartOffset:old.EndOffset])+"]"), nil
		case slices.ContainsFunc(itemsOf(old), func(it item) bool { return doc.is(it.value, value) }):
			return doc.text, nil
		}
		return doc.append(old, item{}, value), nil
	})
}

// ExcludeJSON undoes [IncludeJSON]. Like [DeleteJSON], it returns nil where that
// leaves no file.
func ExcludeJSON(file []byte, key string, value json.RawMessage) ([]byte, error) {
	return editJSON(file, key, func(doc *document) ([]byte, error) {
		trail := doc.walk(key)
		if len(trail) < 2 {
			return doc.text, nil
		}
		old := trail[1]
		if doc.is(old, value) {
			return doc.prune(trail), nil
		}
		items := itemsOf(old)
		i := slices.IndexFunc(items, func(it item) bool { return !it.keyed && doc.is(it.value, value) })
		switch {
		case i < 0:
			return doc.text, nil
		case len(items) == 2 && bytes.HasPrefix(doc.text[old.StartOffset:], []byte(listStart(value))):
			other := items[1].value
			return doc.splice(old.StartOffset, old.EndOffset, string(doc.text[other.StartOffset:other.EndOffset])), nil
		}
		return doc.prune(append(trail, items[i].value)), nil
	})
}

func listStart(first json.RawMessage) string { return "[" + string(encode(first)) + ", " }

// is compares a value in the text with another, whatever the space in them.
func (d *document) is(current *hujson.Value, value json.RawMessage) bool {
	text := standardize(d.text[current.StartOffset:current.EndOffset]).text
	return bytes.Equal(encode(json.RawMessage(text)), encode(value))
}
