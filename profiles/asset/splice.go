package asset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Removal must tell an object, list or file that was added to hold an entry
// from one that stood empty before, and only the text can remember which. So
// whatever goes into an empty one follows a blank line. If a formatter drops
// that line, all that is lost is an empty container.

const blank = " \t\r\n"

// An item is a member of an object or an element of a list.
type item struct {
	keyed bool
	key   string
	start int
	// before is the space and comments since the last comma or bracket.
	before string
	value  *hujson.Value
}

// comma is the offset of the comma that follows the item, if one does.
func (it item) comma() int { return it.value.EndOffset + len(it.value.AfterExtra) }

func itemsOf(container *hujson.Value) []item {
	if container == nil {
		return nil
	}
	var items []item
	switch c := container.Value.(type) {
	case *hujson.Object:
		items = slices.Grow(items, len(c.Members))
		for i := range c.Members {
			name := c.Members[i].Name
			items = append(items, item{true, string(name.Value.(hujson.Literal)), name.StartOffset, string(name.BeforeExtra), &c.Members[i].Value})
		}
	case *hujson.Array:
		items = slices.Grow(items, len(c.Elements))
		for i, element := range c.Elements {
			items = append(items, item{start: element.StartOffset, before: string(element.BeforeExtra), value: &c.Elements[i]})
		}
	}
	return items
}

func (d *document) splice(from, to int, text string) []byte {
	return slices.Concat(d.text[:from], []byte(text), d.text[to:])
}

// newline is the file's own line ending.
func (d *document) newline() string {
	if i := bytes.IndexByte(d.text, '\n'); i > 0 && d.text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// indentAt is the indentation of the line that holds offset.
func (d *document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// step is the file's own unit of indentation.
func (d *document) step() string {
	if items := itemsOf(d.root); len(items) > 0 {
		return cmp.Or(strings.TrimPrefix(d.indentAt(items[0].start), d.indentAt(d.root.StartOffset)), "  ")
	}
	return "  "
}

// format lays out a value that starts on a line with that indentation.
func (d *document) format(value json.RawMessage, indent string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, bytes.TrimSpace(value), indent, d.step()) // the value is valid
	return strings.ReplaceAll(out.String(), "\n", d.newline())
}

// create writes the root of a blank document.
func (d *document) create(root json.RawMessage) []byte {
	text := d.format(root, "") + d.newline()
	if d.text != nil {
		text = d.newline() + text
	}
	return d.splice(0, 0, text)
}

func (d *document) overwrite(old *hujson.Value, value json.RawMessage) []byte {
	if d.is(old, value) {
		return d.text
	}
	return d.splice(old.StartOffset, old.EndOffset, d.format(value, d.indentAt(old.StartOffset)))
}

// append adds a last item to an object or a list, laid out like its neighbour.
func (d *document) append(container *hujson.Value, it item, value json.RawMessage) []byte {
	label := ""
	if it.keyed {
		label = string(encode(it.key)) + ": "
	}
	newline, outer := d.newline(), d.indentAt(container.StartOffset)
	items := itemsOf(container)
	if len(items) == 0 {
		indent, open := outer+d.step(), container.StartOffset+1
		open += len(commentsIn(string(d.text[open : container.EndOffset-1])))
		return d.splice(open, open, newline+newline+indent+label+d.format(value, indent)+newline+outer)
	}

	last := items[len(items)-1]
	end, lead, trail := last.value.EndOffset, ",", ""
	if last.value.AfterExtra != nil { // the file has a trailing comma, and keeps one
		end, lead, trail = last.comma()+1, "", ","
	}
	comments := commentsIn(string(d.text[end : container.EndOffset-1]))
	indent, gap := outer+d.step(), newline
	if strings.Contains(last.before, "\n") {
		indent = d.indentAt(last.start)
	} else if comments == "" && !bytes.ContainsAny(value[:1], "{[") {
		indent, gap = "", " "
	}
	text := gap + indent + label + d.format(value, indent)
	return d.splice(end, end+len(comments), lead+comments+text+trail)
}

// commentsIn returns space and comments up to the end of the last comment's line.
func commentsIn(extra string) string {
	end := len(strings.TrimRight(extra, blank))
	if rest, _, found := strings.Cut(extra[end:], "\n"); end > 0 && found {
		end += len(strings.TrimSuffix(rest, "\r"))
	}
	return extra[:end]
}

// prune takes out the last value of a trail from the root, and each container
// that was added only to hold it. Comments around it stay.
func (d *document) prune(trail []*hujson.Value) []byte {
	if len(trail) == 1 {
		return d.pruneRoot()
	}
	container, value := trail[len(trail)-2], trail[len(trail)-1]
	items := itemsOf(container)
	i := slices.IndexFunc(items, func(it item) bool { return it.value == value })
	it, end := items[i], value.EndOffset
	if i < len(items)-1 {
		// The next item moves up, and takes over the space before this one.
		next := items[i+1].before
		gap := len(next) - len(strings.TrimLeft(next, blank))
		return d.splice(it.start, it.comma()+1+gap, strings.TrimLeft(string(value.AfterExtra), blank))
	}

	trailingComma := value.AfterExtra != nil
	after := string(d.text[end : container.EndOffset-1])
	if trailingComma {
		after = string(value.AfterExtra) + after[len(value.AfterExtra)+1:]
	}
	from, comments := it.start-len(it.before), commentsIn(it.before)
	switch {
	case i > 0 && trailingComma:
	case i > 0:
		from-- // the comma goes too
	case strings.Count(it.before[len(comments):], "\n") > 1:
		after = strings.TrimPrefix(after, d.newline()+strings.TrimSuffix(d.indentAt(it.start), d.step()))
	case comments == "" && commentsIn(after) == "":
		return d.prune(trail[:len(trail)-1])
	}
	if endsInLineComment(comments) && !strings.HasPrefix(strings.TrimLeft(after, "\r"), "\n") {
		comments += d.newline()
	}
	return d.splice(from, container.EndOffset-1, comments+after)
}

func endsInLineComment(comments string) bool { return !hujson.Extra(comments).IsValid() }

// pruneRoot undoes create, unless the root has comments around it.
func (d *document) pruneRoot() []byte {
	before, after := d.text[:d.root.StartOffset], d.text[d.root.EndOffset:]
	switch {
	case len(bytes.Trim(before, blank))+len(bytes.Trim(after, blank)) > 0:
		return d.splice(d.root.StartOffset, d.root.EndOffset, "{}")
	case len(before) == 0:
		return nil
	}
	return append([]byte{}, bytes.TrimPrefix(after, []byte(d.newline()))...)
}
