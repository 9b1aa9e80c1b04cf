package asset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// As in JSON, whatever goes into a container or a file that stood empty follows
// a blank line, so that removal can leave that container in place.

// A yamlDocument is YAML text as lines, which edits change in place. Its root
// and meaning stay those of the text that was parsed.
type yamlDocument struct {
	// lines keep their endings. It is nil where there is no file.
	lines   []string
	newline string
	// unended is set if the text's last line has no ending.
	unended bool
	root    yamlItem
	meaning yamlMap
	large   []largeBlock
	// partial is set if the large blocks were left unread, to get within the limits.
	partial bool
}

// A yamlItem is a member of a mapping, an element of a list, or the root. Its
// value is nil if there is no such item.
type yamlItem struct{ key, value *yaml.Node }

func parseYAML(text []byte) (*yamlDocument, error) {
	if err := checkYAMLText(text); err != nil {
		return nil, unusableYAML(err)
	}
	doc := &yamlDocument{newline: (&document{text: text}).newline()}
	if text != nil {
		doc.lines = slices.AppendSeq([]string{}, strings.Lines(string(text)))
	}
	if doc.unended = len(text) > 0 && text[len(text)-1] != '\n'; doc.unended {
		doc.lines[len(doc.lines)-1] += doc.newline
	}
	var rest []byte
	rest, doc.large = withoutLargeValues(text)
	err := doc.parse(text)
	if errors.Is(err, errors.ErrUnsupported) && doc.large != nil {
		wholeErr := err
		if doc.partial, err = true, doc.parse(rest); err == nil && len(doc.unread()) < len(doc.large) {
			err = wholeErr // what looked like a block is part of some other value
		}
	}
	if err != nil {
		return nil, unusableYAML(err)
	}
	return doc, nil
}

// parse sets the root and the meaning.
func (d *yamlDocument) parse(text []byte) error {
	if countYAMLItems(text) > maxYAMLItems {
		return overLimit("it is", maxYAMLItems, "items")
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&first)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
	case !errors.Is(decoder.Decode(&second), io.EOF):
		err = errors.New("there is more after the first document")
	case first.Content[0].Kind == yaml.MappingNode:
		d.root.value = first.Content[0]
		if err = new(yamlTally).add(d.root.value, 0); err == nil {
			err = first.Decode(&d.meaning)
		}
	case first.Content[0].Tag != "!!null":
		err = fmt.Errorf("line %d: the file must be a mapping", first.Content[0].Line)
	}
	return err
}

func unusableYAML(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
	}
	return fmt.Errorf("%w: not usable YAML: %s", contract.ErrUnreadable, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
}

func (d *yamlDocument) text() []byte {
	if d.lines == nil {
		return nil
	}
	text := strings.Join(d.lines, "")
	if d.unended {
		text = strings.TrimSuffix(text, d.newline)
	}
	return []byte(text)
}

func (it yamlItem) members() []yamlItem {
	var members []yamlItem
	if it.value != nil && it.value.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(it.value.Content, 2) {
			members = append(members, yamlItem{pair[0], pair[1]})
		}
	}
	return members
}

func (it yamlItem) member(key string) yamlItem {
	for _, member := range it.members() {
		if member.key.Value == key {
			return member
		}
	}
	return yamlItem{}
}

func (it yamlItem) elements() []yamlItem {
	var elements []yamlItem
	if it.value != nil && it.value.Kind == yaml.SequenceNode {
		for _, value := range it.value.Content {
			elements = append(elements, yamlItem{value: value})
		}
	}
	return elements
}

// line is the index of the line that the item starts on.
func (it yamlItem) line() int {
	if node := cmp.Or(it.key, it.value); node != nil {
		return node.Line - 1
	}
	return 0
}

func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 }

func depth(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

func indent(by string, lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = by + line
	}
	return indented
}

// under nests lines below a key, by the file's own unit of indentation.
func (d *yamlDocument) under(key string, lines []string) []string {
	return append([]string{key + ":"}, indent(d.step(), lines)...)
}

func (d *yamlDocument) step() string {
	for _, member := range d.root.members() {
		if member.value.Kind == yaml.MappingNode && isBlock(member.value) {
			return strings.Repeat(" ", max(1, member.value.Content[0].Column-member.key.Column))
		}
	}
	return "  "
}

// end is the index after an item's last line. Comments that follow are not its.
func (d *yamlDocument) end(it yamlItem) int {
	first := it.line()
	column := depth(d.lines[first])
	if it.key != nil {
		column = it.key.Column - 1
	}
	end := first + 1
	for i := end; i < len(d.lines); i++ {
		if line := d.lines[i]; isContent(line) {
			// A list may stand as far left as its key.
			flush := it.key != nil && it.value.Kind == yaml.SequenceNode && depth(line) == column && slices.Contains(strings.Fields(line)[:1], "-")
			if depth(line) <= column && !flush {
				break
			}
			end = i + 1
		}
	}
	return end
}

func (d *yamlDocument) insert(at int, lines []string) {
	for i := range lines {
		lines[i] += d.newline
	}
	d.lines = slices.Insert(d.lines, at, lines...)
}

// append adds lines as the last item of a mapping or a list.
func (d *yamlDocument) append(parent yamlItem, kind yaml.Kind, lines []string) error {
	switch value := parent.value; {
	case value == nil || value == d.root.value && isBlock(value):
		// At the very end, since a last block of text may hold what looks like a comment.
		if value != nil {
			lines = indent(strings.Repeat(" ", value.Content[0].Column-1), lines)
		} else if d.lines != nil {
			lines = append([]string{""}, lines...)
		}
		d.insert(len(d.lines), lines)
	case value.Kind == kind && isBlock(value):
		column := value.Content[0].Column - 1
		if kind == yaml.SequenceNode {
			column = depth(d.lines[value.Content[0].Line-1])
		}
		d.insert(d.end(parent), indent(strings.Repeat(" ", column), lines))
	case parent.key != nil && (value.Tag == "!!null" || value.Kind == kind && len(value.Content) == 0):
		d.shelve(parent)
		d.insert(parent.line()+1, append([]string{""}, indent(strings.Repeat(" ", parent.key.Column-1)+d.step(), lines)...))
	case value == d.root.value && len(value.Content) == 0:
		d.lines[parent.line()] = shelfMark + d.lines[parent.line()]
		d.insert(len(d.lines), append([]string{""}, lines...))
	case value.Kind != kind && value.Kind != yaml.AliasNode && parent.key != nil:
		return fmt.Errorf("line %d: %q must be %s", parent.key.Line, parent.key.Value, map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list"}[kind])
	default:
		return d.refuse(parent)
	}
	return nil
}

// shelfMark turns an empty value such as {} into a comment while its key has
// entries, so that removal can put it back.
const shelfMark = "# was: "

func (d *yamlDocument) shelve(it yamlItem) {
	written := it.value.Value != "" || it.value.Kind != yaml.ScalarNode
	if line := []rune(d.lines[it.line()]); written && it.value.Line == it.key.Line {
		d.lines[it.line()] = string(line[:it.value.Column-1]) + shelfMark + string(line[it.value.Column-1:])
	}
}

// overwrite replaces a member with one line, and keeps a comment beside it.
func (d *yamlDocument) overwrite(it yamlItem, text string) {
	first, end := it.line(), d.end(it)
	if comment := it.value.LineComment; comment != "" {
		text += " " + comment
	}
	d.lines = slices.Replace(d.lines, first, end, string([]rune(d.lines[first])[:it.key.Column-1])+text+d.newline)
}

// prune takes out the last item of a trail from below the root, and each
// container that was added only to hold it. Comments on lines of their own stay.
func (d *yamlDocument) prune(trail ...yamlItem) {
	it, parent := trail[len(trail)-1], d.root
	if len(trail) > 1 {
		parent = trail[len(trail)-2]
	}
	first := it.line()
	alone := len(parent.members())+len(parent.elements()) == 1
	stoodEmpty := alone && first > 0 && strings.TrimSpace(d.lines[first-1]) == ""
	if alone && !stoodEmpty && parent != d.root && !strings.Contains(d.lines[parent.line()], "#") {
		d.prune(trail[:len(trail)-1]...)
		return
	}
	end := d.end(it)
	d.lines = slices.Replace(d.lines, first, end, slices.DeleteFunc(slices.Clone(d.lines[first:end]), isContent)...)
	switch {
	case stoodEmpty:
		d.lines = slices.Delete(d.lines, first-1, first)
		if first > 1 {
			d.lines[first-2] = strings.Replace(d.lines[first-2], shelfMark, "", 1)
		}
	case len(d.lines) == 0:
		d.lines = nil
	}
}
