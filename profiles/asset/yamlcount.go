package asset

import (
	"bytes"
	"strings"
)

// countYAMLItems counts the marks that start an item, and none in a text or a
// comment. The library exports no tokenizer, and builds its whole tree at once.
func countYAMLItems(text []byte) (count int) {
	text = bytes.TrimLeft(text, bom)
	// node is the column of the node being read, and parent that of the last key or dash.
	line, node, parent, brackets := 0, -1, 0, 0
	for i, end := 0, 0; i < len(text); i = end {
		c, spaced := text[i], byteAt(text, i+1) <= ' '
		if end = i + 1; node < 0 && c > ' ' {
			node = i - line
		}
		switch {
		case c == '\n':
			line, node = end, -1
		case c <= ' ':
		case i == line && bytes.HasPrefix(text[i:], []byte("---")) && byteAt(text, i+3) <= ' ':
			end, node, parent = i+3, -1, 0
		case c == '#':
			end = indexFrom(text, i, "\n")
		case c == '[', c == '{':
			count, brackets = count+1, brackets+1
		case c == ']', c == '}':
			brackets = max(0, brackets-1)
		case c == ',', brackets > 0 && (c == '?' || c == ':'):
			count++
		case spaced && (c == '-' || c == '?' || c == ':'):
			count, parent, node = count+1, node, -1
		case c == '"', c == '\'':
			end = quotedEnd(text, i)
		case c == '!':
			end = indexFrom(text, i, " \t\n")
		case c == '&', c == '*':
			end = indexFrom(text, i, " \t\n?:,]}")
		case c == '|', c == '>':
			end = indentedEnd(text, indexFrom(text, i, "\n"), parent)
		default:
			end = indentedEnd(text, plainEnd(text, i, brackets > 0), parent)
		}
	}
	return count
}

// indexFrom finds the next of some bytes, or else the end.
func indexFrom(text []byte, from int, chars string) int {
	if i := bytes.IndexAny(text[from:], chars); i >= 0 {
		return from + i
	}
	return len(text)
}

// quotedEnd takes a doubled single quote for the end of one text and the start of the next.
func quotedEnd(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		if text[i] == text[start] {
			return i + 1
		}
		if text[i] == '\\' && text[start] == '"' {
			i++
		}
	}
	return len(text)
}

// plainEnd finds the end of a text with no quotes, or outside brackets of its line.
func plainEnd(text []byte, start int, inBrackets bool) int {
	stops := "\n"
	if inBrackets {
		stops = ",?[]{}"
	}
	for i := start + 1; i < len(text); i++ {
		c := text[i]
		if c == ':' && byteAt(text, i+1) <= ' ' || c == '#' && text[i-1] <= ' ' || strings.IndexByte(stops, c) >= 0 {
			return i
		}
	}
	return len(text)
}

// indentedEnd goes on from a line's end over the lines that are blank or deeper than a column.
func indentedEnd(text []byte, end, column int) int {
	for byteAt(text, end) == '\n' {
		next := indexFrom(text, end+1, "\n")
		line := text[end+1 : next]
		if rest := bytes.TrimLeft(line, " \t\r"); len(rest) > 0 && len(line)-len(rest) <= column {
			break
		}
		end = next
	}
	return end
}
