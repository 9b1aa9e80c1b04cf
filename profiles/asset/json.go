package asset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// SetJSON returns a JSON file with value at a path of object keys, adding the
// objects on the way that are missing. The file may hold comments and trailing
// commas, and is nil if it does not exist.
func SetJSON(file []byte, path []string, value json.RawMessage) ([]byte, error) {
	return editJSON(file, topKey(path), func(doc *document) ([]byte, error) { return doc.set(doc.root, path, value) })
}

// DeleteJSON undoes [SetJSON]: it takes out the value at path, if there is one,
// and the objects that were added to hold it. It returns nil where that leaves
// no file.
func DeleteJSON(file []byte, path []string) ([]byte, error) {
	return editJSON(file, topKey(path), func(doc *document) ([]byte, error) {
		trail := doc.walk(path...)
		if len(trail) <= len(path) {
			return doc.text, nil
		}
		return doc.prune(trail), nil
	})
}

func topKey(path []string) string {
	if len(path) == 0 {
		return ""
	}
	return path[0]
}

// maxDecodedValues bounds the maps and slices that a file can fill.
const maxDecodedValues = 100_000

// DecodeJSON is like [json.Unmarshal] for a file that may hold a byte order
// mark, comments and trailing commas, and up to 100,000 keys and values. An
// empty file leaves v as it is.
func DecodeJSON(file []byte, v any) error {
	_, text, err := cutBOM(file)
	if err != nil || isBlank(text) {
		return err
	}
	standard, err := (&document{text: text}).validate()
	if err != nil {
		return err
	}
	if measure(text, skipExtra(text, 0)).values > maxDecodedValues {
		return fmt.Errorf("%w: it is over the limit of %d keys and values; take out what is not in use", contract.ErrUnreadable, maxDecodedValues)
	}
	return json.Unmarshal(standard.text, v)
}

// editJSON edits what is under one top-level key.
func editJSON(file []byte, key string, edit func(*document) ([]byte, error)) ([]byte, error) {
	return editText(file, func(text []byte) ([]byte, error) {
		doc, err := parseAt(text, key)
		if err == nil && doc.root != nil {
			_, err = doc.validate()
		}
		if err != nil {
			return nil, err
		}
		return edit(doc)
	})
}

// A document is JSON text with the position of each value under one top-level key.
type document struct {
	text []byte
	// root is nil if the text is blank.
	root *hujson.Value
}

func isBlank(text []byte) bool { return len(bytes.Trim(text, blank)) == 0 }

// parseJSON reads the hooks of a text.
func parseJSON(text []byte) (*document, error) { return parseAt(text, "hooks") }

// parseAt runs at each step of an edit, so it leaves the other keys' values to
// [document.validate].
func parseAt(text []byte, key string) (*document, error) {
	doc := &document{text: text}
	if isBlank(text) {
		return doc, nil
	}
	return doc, doc.outline(key)
}

// validate requires one object, which may hold comments and trailing commas.
func (d *document) validate() (standardized, error) {
	standard := standardize(d.text)
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(standard.text, new(unread))); ok {
		offset, cause := int(fault.Offset), fault.Error()
		if strings.HasPrefix(cause, "invalid character") {
			offset-- // it has been read
		}
		if strings.HasSuffix(cause, "exceeded max depth") {
			cause = "it is over the limit of 10000 levels; flatten it"
		}
		return standard, fmt.Errorf("%w: not JSON: %s: %s", contract.ErrUnreadable, d.position(offset), cause)
	}
	if start := skipExtra(d.text, 0); d.text[start] != '{' {
		return standard, fmt.Errorf("%s: the file must be an object", d.position(start))
	}
	return standard, nil
}

// unread takes any value, and keeps nothing.
type unread struct{}

func (unread) UnmarshalJSON([]byte) error { return nil }

// fault says what is wrong with a text that is known to be no object.
func (d *document) fault() error {
	_, err := d.validate()
	return cmp.Or(err, contract.ErrUnreadable)
}

// requireStandard refuses what the harness's own parser would: trailing commas,
// and comments unless they are allowed.
func (d *document) requireStandard(comments bool) error {
	if d.root == nil {
		return nil
	}
	switch standard, err := d.validate(); {
	case err != nil:
		return err
	case standard.comment >= 0 && !comments:
		return d.notAllowed(standard.comment, "comment")
	case standard.comma >= 0:
		return d.notAllowed(standard.comma, "trailing comma")
	}
	return nil
}

func (d *document) notAllowed(offset int, what string) error {
	return fmt.Errorf("%w: not JSON: %s: the harness does not accept a %s; take it out", contract.ErrUnreadable, d.position(offset), what)
}

func (d *document) position(offset int) string {
	before := d.text[:offset]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, offset-bytes.LastIndexByte(before, '\n'))
}

// expect requires an object or a list.
func (d *document) expect(value *hujson.Value, kind hujson.Kind, what string) error {
	if value.Value.Kind() != kind {
		return fmt.Errorf("%s: %s must be %s", d.position(value.StartOffset), what, map[hujson.Kind]string{'{': "an object", '[': "a list"}[kind])
	}
	return nil
}

// member returns the value of a key, or nil. Of repeated keys the last counts.
func member(object *hujson.Value, key string) *hujson.Value {
	if object == nil {
		return nil
	}
	if parsed, ok := object.Value.(*hujson.Object); ok {
		for i := len(parsed.Members) - 1; i >= 0; i-- {
			if m := &parsed.Members[i]; string(m.Name.Value.(hujson.Literal)) == key {
				return &m.Value
			}
		}
	}
	return nil
}

// walk returns the root and each value along path, as far as they exist.
func (d *document) walk(path ...string) []*hujson.Value {
	var trail []*hujson.Value
	for value := d.root; value != nil; value, path = member(value, path[0]), path[1:] {
		if trail = append(trail, value); len(path) == 0 {
			break
		}
	}
	return trail
}

// set puts value at path below from, which is nil in a blank document.
func (d *document) set(from *hujson.Value, path []string, value json.RawMessage) ([]byte, error) {
	if len(path) == 0 || !json.Valid(value) {
		return nil, errors.New("a JSON edit needs a path and a valid value")
	}
	if from == nil {
		return d.create(nest(path, value)), nil
	}
	next := member(from, path[0])
	switch {
	case next == nil:
		return d.append(from, item{keyed: true, key: path[0]}, nest(path[1:], value)), nil
	case len(path) == 1:
		return d.overwrite(next, value), nil
	}
	if err := d.expect(next, '{', fmt.Sprintf("%q", path[0])); err != nil {
		return nil, err
	}
	return d.set(next, path[1:], value)
}

func nest(path []string, value json.RawMessage) json.RawMessage {
	for _, key := range slices.Backward(path) {
		value = encode(map[string]json.RawMessage{key: value})
	}
	return value
}

// encode leaves <, > and & as they are, for people to read.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only strings, numbers and valid JSON get here
	return bytes.TrimSpace(out.Bytes())
}
