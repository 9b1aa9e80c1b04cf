package asset

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A largeBlock is the value of a top-level key that may be too large to parse, such
// as a catalog of models that Hermes saves in its settings.
type largeBlock struct {
	key  string
	line int
	text []byte
}

// withoutLargeValues empties the lines of each large block. The hooks stay, as does
// what an alias may need.
func withoutLargeValues(text []byte) (rest []byte, large []largeBlock) {
	line := 1
	for len(text) > 0 {
		start := min(indexFrom(text, 0, "\n")+1, len(text))
		end := start + blockLength(text[start:])
		head, block := text[:start], text[start:end]
		lines := bytes.Count(block, []byte("\n"))
		if opensForeignBlock(head) && countYAMLItems(block) > maxYAMLKeys && !bytes.Contains(block, []byte(" &")) {
			large = append(large, largeBlock{string(bytes.TrimRight(head, ": \r\n")), line, block})
			block = bytes.Repeat([]byte("\n"), lines)
		}
		rest, text, line = append(append(rest, head...), block...), text[end:], line+1+lines
	}
	return rest, large
}

// opensForeignBlock reports whether a line is a plain key alone, other than that of the hooks.
func opensForeignBlock(line []byte) bool {
	key, alone := bytes.CutSuffix(bytes.TrimRight(line, " \r\n"), []byte(":"))
	return alone && string(key) != "hooks" && len(bytes.Trim(key, "abcdefghijklmnopqrstuvwxyz_")) == 0
}

// blockLength measures the lines up to the next top-level key or document.
func blockLength(text []byte) (length int) {
	for line := range bytes.Lines(text) {
		if isItem := line[0] == '-' && byteAt(line, 1) <= ' '; line[0] > ' ' && line[0] != '#' && !isItem {
			break
		}
		length += len(line)
	}
	return length
}

// standIn takes the place of a block's meaning when an edit is checked. No edit is
// made in a block, but a text of several lines may take in what comes to follow it.
func (b largeBlock) standIn() []byte {
	if bytes.Contains(b.text, []byte(" |")) || bytes.Contains(b.text, []byte(" >")) {
		return b.text
	}
	return nil
}

// unread returns the empty values that stand for large blocks.
func (d *yamlDocument) unread() (values []*yaml.Node) {
	for _, member := range d.root.members() {
		isLarge := func(b largeBlock) bool { return b.line == member.key.Line }
		if d.partial && isBlock(d.root.value) && slices.ContainsFunc(d.large, isLarge) {
			values = append(values, member.value)
		}
	}
	return values
}

// decode fails if v would take a value that was left unread.
func (d *yamlDocument) decode(v any) error {
	for _, value := range d.unread() {
		value.Kind = ^yaml.Kind(0) // the decoder gives up at a kind that it does not know
	}
	err := d.root.value.Decode(v)
	if err == nil || !d.partial || !strings.Contains(err.Error(), "unknown kind") {
		return err
	}
	return unusableYAML(overLimit("a top-level value is", maxYAMLKeys, "items"))
}
