package asset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A tree costs a hundred times its text, so it is built only for the value of the
// top-level key that an edit is about, and that value has limits.
const (
	maxTreeBytes  = 1 << 20
	maxTreeValues = 10_000
	maxTreeDepth  = 1_000
)

// A memberSpan is where the parts of a top-level member are.
type memberSpan struct {
	// from follows the last comma or bracket, and to is the next one.
	from, name, nameEnd, value, to int
	extent
}

// spanAt reads the member that follows from, if one is there whole.
func spanAt(text []byte, from int) (m memberSpan, ok bool) {
	m.from, m.name = from, skipExtra(text, from)
	m.nameEnd = skipToken(text, m.name)
	colon := skipExtra(text, m.nameEnd)
	m.value = skipExtra(text, colon+1)
	m.extent = measure(text, m.value)
	m.to = skipExtra(text, m.end)
	next := byteAt(text, m.to)
	return m, byteAt(text, m.name) == '"' && byteAt(text, colon) == ':' && (next == ',' || next == '}')
}

func (m memberSpan) isNamed(text []byte, key string) bool {
	name := text[m.name:m.nameEnd]
	if bytes.IndexByte(name, '\\') < 0 {
		return string(name[1:len(name)-1]) == key
	}
	var decoded string
	return json.Unmarshal(name, &decoded) == nil && decoded == key
}

// outline gives the root only the members that an edit of key looks at: the first,
// the last, that key's and the one after it. The others' values stay text.
func (d *document) outline(key string) error {
	start := skipExtra(d.text, 0)
	if byteAt(d.text, start) != '{' {
		return d.fault()
	}
	var first, focus, next, last memberSpan
	at := start + 1
	for byteAt(d.text, skipExtra(d.text, at)) != '}' {
		m, ok := spanAt(d.text, at)
		switch {
		case !ok:
			return d.fault()
		case m.isNamed(d.text, key):
			focus, next = m, memberSpan{}
		case last == focus:
			next = m
		}
		if last == (memberSpan{}) {
			first = m
		}
		if last, at = m, m.to; d.text[at] == ',' {
			at++
		}
	}

	object := &hujson.Object{}
	spans := slices.DeleteFunc([]memberSpan{first, focus, next, last}, func(m memberSpan) bool { return m == memberSpan{} })
	for _, m := range slices.Compact(spans) {
		name := hujson.Value{BeforeExtra: d.text[m.from:m.name], StartOffset: m.name, Value: decodedKey(d.text[m.name:m.nameEnd])}
		value := hujson.Value{StartOffset: m.value, Value: hujson.Literal(d.text[m.value:m.end]), EndOffset: m.end}
		if m == focus {
			var err error
			if value, err = d.tree(m, key); err != nil {
				return err
			}
		}
		if d.text[m.to] == ',' {
			value.AfterExtra = d.text[m.end:m.to]
		}
		object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: value})
	}
	d.root = &hujson.Value{StartOffset: start, Value: object, EndOffset: skipExtra(d.text, at) + 1}
	return nil
}

func (d *document) tree(m memberSpan, key string) (hujson.Value, error) {
	if m.end-m.value > maxTreeBytes || m.values > maxTreeValues || m.depth > maxTreeDepth {
		return hujson.Value{}, fmt.Errorf("%w: %s: %q is over the limit of %d MiB, %d keys and values, or %d levels; take out what is not in use",
			contract.ErrUnreadable, d.position(m.name), key, maxTreeBytes>>20, maxTreeValues, maxTreeDepth)
	}
	tree, err := hujson.Parse(d.text[m.value:m.end])
	if err != nil {
		return hujson.Value{}, d.fault()
	}
	place(&tree, m.value)
	return tree, nil
}

// place makes a tree's offsets those of the file, and decodes its keys.
func place(value *hujson.Value, offset int) {
	value.StartOffset += offset
	value.EndOffset += offset
	switch container := value.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			m.Name.StartOffset += offset
			m.Name.Value = decodedKey(m.Name.Value.(hujson.Literal))
			place(&m.Value, offset)
		}
	case *hujson.Array:
		for i := range container.Elements {
			place(&container.Elements[i], offset)
		}
	}
}

// decodedKey is how a document holds a key, so that a search decodes none.
func decodedKey(quoted hujson.Literal) hujson.Literal { return hujson.Literal(quoted.String()) }
