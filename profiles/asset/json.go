package asset

import (
	"bytes"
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
	return editJSON(file, func(doc *document) ([]byte, error) { return doc.set(doc.root, path, value) })
}

// DeleteJSON undoes [SetJSON]: it takes out the value at path, if there is one,
// and the objects that were added to hold it. It returns nil where that leaves
// no file.
func DeleteJSON(file []byte, path []string) ([]byte, error) {
	return editJSON(file, func(doc *document) ([]byte, error) {
		trail := doc.walk(path...)
		if len(trail) <= len(path) {
			return doc.text, nil
		}
		return doc.prune(trail), nil
	})
}

// DecodeJSON is like [json.Unmarshal] for a file that may hold a byte order
// mark, comments and trailing commas. An empty file leaves v as it is.
func DecodeJSON(file []byte, v any) error {
	_, err := editJSON(file, func(doc *document) ([]byte, error) {
		if doc.root == nil {
			return nil, nil
		}
		doc.root.Standardize()
		return nil, json.Unmarshal(doc.root.Pack(), v)
	})
	return err
}

func editJSON(file []byte, edit func(*document) ([]byte, error)) ([]byte, error) {
	return editText(file, func(text []byte) ([]byte, error) {
		doc, err := parseJSON(text)
		if err != nil {
			return nil, err
		}
		return edit(doc)
	})
}

// A document is JSON text with the position of each value.
type document struct {
	text []byte
	// root is nil if the text is blank.
	root *hujson.Value
}

func parseJSON(text []byte) (*document, error) {
	doc := &document{text: text}
	if len(bytes.Trim(text, blank)) == 0 {
		return doc, nil
	}
	// A comment on the last line needs a newline to end it.
	padded := slices.Concat(text, []byte("\n"))
	if tooDeep(text) {
		return nil, fmt.Errorf("%w: over the limit of %d brackets", contract.ErrUnreadable, maxBrackets)
	}
	root, err := hujson.Parse(padded)
	if err != nil {
		return nil, fmt.Errorf("%w: not JSON: %s", contract.ErrUnreadable, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	doc.root = &root
	return doc, doc.expect(doc.root, '{', "the file")
}

// The parser recurses, so this bounds its stack.
const maxBrackets = 100_000

func tooDeep(text []byte) bool {
	return bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets
}

// requireStandard refuses what the harness's own parser would: trailing commas,
// and comments unless they are allowed.
func (d *document) requireStandard(comments bool) error {
	if d.root == nil {
		return nil
	}
	standard := d.root.Clone()
	standard.Standardize() // turns both into spaces
	for i, c := range standard.Pack()[:len(d.text)] {
		if !comments && c != d.text[i] && d.text[i] == '/' {
			return d.notAllowed(i, "comment")
		}
	}
	for value := range d.root.All() {
		if items := itemsOf(value); len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
			return d.notAllowed(items[len(items)-1].comma(), "trailing comma")
		}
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
	for _, item := range slices.Backward(itemsOf(object)) {
		if item.keyed && item.key == key {
			return item.value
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
