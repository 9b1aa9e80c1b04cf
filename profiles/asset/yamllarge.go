package asset

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// withoutLargeValues empties the lines of each top-level block that is too large
// to parse, such as the catalogs of models that Hermes saves in its settings. It
// also returns the lines of their keys. The hooks stay, as does what an alias may need.
func withoutLargeValues(text []byte) (rest []byte, keyLines []int) {
	line := 1
	for len(text) > 0 {
		start := min(indexFrom(text, 0, "\n")+1, len(text))
		end := start + blockLength(text[start:])
		head, block := text[:start], text[start:end]
		lines := bytes.Count(block, []byte("\n"))
		if opensForeignBlock(head) && countYAMLItems(block) > maxYAMLKeys && !bytes.Contains(block, []byte(" &")) {
			block, keyLines = bytes.Repeat([]byte("\n"), lines), append(keyLines, line)
		}
		rest, text, line = append(append(rest, head...), block...), text[end:], line+1+lines
	}
	return rest, keyLines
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

// decode fails if v would take a value that was left unread.
func (d *yamlDocument) decode(v any) error {
	for _, member := range d.root.members() {
		if slices.Contains(d.unread, member.key.Line) {
			member.value.Kind = ^yaml.Kind(0) // the decoder gives up at a kind that it does not know
		}
	}
	err := d.root.value.Decode(v)
	if err == nil || d.unread == nil || !strings.Contains(err.Error(), "unknown kind") {
		return err
	}
	return unusableYAML(overLimit("a top-level value is", maxYAMLKeys, "items"))
}
