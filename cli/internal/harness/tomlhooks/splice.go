package tomlhooks

import (
	"bytes"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type span struct{ start, end int }

// A table is where a [[hooks]] header is, and then each of its keys with its value.
type table []span

// findTables takes valid TOML. It is plain unless "hooks" is also set in another way.
func findTables(text []byte) (tables []table, plain bool) {
	var parser unstable.Parser
	parser.Reset(text)
	atRoot, inHook := true, false
	for parser.NextExpression() {
		node := parser.Expression()
		keys := node.Key()
		keys.Next()
		key := keys.Node()
		named := string(key.Data) == "hooks"
		switch {
		case node.Kind == unstable.ArrayTable && named && keys.IsLast():
			at, after := int(key.Raw.Offset), int(key.Raw.Offset+key.Raw.Length)
			header := span{bytes.LastIndex(text[:at], []byte("[[")), after + bytes.Index(text[after:], []byte("]]")) + len("]]")}
			tables, atRoot, inHook = append(tables, table{header}), false, true
		case named && (atRoot || node.Kind != unstable.KeyValue):
			return nil, false
		case node.Kind != unstable.KeyValue:
			atRoot, inHook = false, false
		case inHook:
			last := &tables[len(tables)-1]
			*last = append(*last, span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)})
		}
	}
	return tables, parser.Error() == nil
}

func newline(text []byte) []byte {
	if bytes.Contains(text, []byte("\r\n")) {
		return []byte("\r\n")
	}
	return []byte("\n")
}

func cutNewline(text []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
}

// render gives a table with no final newline.
func render(h hook, eol []byte) []byte {
	keys, _ := toml.Marshal(h) // strings and numbers always encode
	return bytes.ReplaceAll(append([]byte("[[hooks]]\n"), cutNewline(keys)...), []byte("\n"), eol)
}

// add appends a table after a blank line, and ends the file as it ended before.
// Only a new file has no blank line, which is how remove knows to delete it.
func add(text []byte, h hook) []byte {
	eol := newline(text)
	switch {
	case text == nil:
		return append(render(h, eol), eol...)
	case len(text) == 0 || text[len(text)-1] == '\n':
		return slices.Concat(text, eol, render(h, eol), eol)
	}
	return slices.Concat(text, eol, eol, render(h, eol))
}

func (t table) replace(text []byte, h hook) []byte {
	eol := newline(text)
	text = cutAll(text, t[1:])
	return slices.Replace(text, t[0].start, t[0].end, render(h, eol)...)
}

// remove undoes add.
func (t table) remove(text []byte) []byte {
	header := t[0]
	// The blank line goes with the header, unless a comment stays in its place.
	text = cutAll(text, t[1:])
	if before := text[:header.start]; bytes.HasSuffix(before, []byte("\n")) && endsLine(text[header.end:]) {
		if above := cutNewline(before); len(above) == 0 || above[len(above)-1] == '\n' {
			header.start = len(above)
		}
	}
	switch text = cutAll(text, []span{header}); {
	case t[0].start > 0:
		return text
	case len(text) == 0:
		return nil
	}
	// The next table is now the first.
	return bytes.TrimPrefix(text, newline(text))
}

func endsLine(rest []byte) bool {
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return len(bytes.TrimSpace(line)) == 0
}

// cutAll takes out each span in place, and its line unless that has a comment.
func cutAll(text []byte, spans []span) []byte {
	for _, s := range slices.Backward(spans) {
		before, after := text[:s.start], text[s.end:]
		if endsLine(after) {
			var ended bool
			before = bytes.TrimRight(before, " \t")
			if _, after, ended = bytes.Cut(after, []byte("\n")); !ended {
				before = cutNewline(before)
			}
		}
		text = append(before, after...)
	}
	return text
}
