package asset

import (
	"bytes"
	"strings"
)

// These find their way through JSON with comments, and hold nothing of what they
// pass. They take any bytes, and leave it to encoding/json to say what is wrong.

// byteAt is zero past the end.
func byteAt(text []byte, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

// skipExtra returns the offset after the space and the whole comments at i.
func skipExtra(text []byte, i int) int {
	for i < len(text) {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			i++
		case '/':
			size := commentSize(text[i:])
			if size == 0 {
				return i
			}
			i += size
		default:
			return i
		}
	}
	return len(text)
}

// commentSize is zero unless text starts with a comment whose end all readers agree on.
func commentSize(text []byte) int {
	switch byteAt(text, 1) {
	case '/':
		if line, _, _ := bytes.Cut(text, []byte("\n")); !bytes.Contains(line, []byte("\u2028")) && !bytes.Contains(line, []byte("\u2029")) {
			return len(line)
		}
	case '*':
		if inside, _, closed := bytes.Cut(text[2:], []byte("*/")); closed {
			return len(inside) + len("/**/")
		}
	}
	return 0
}

// endsWord marks the bytes that end a number or a word.
var endsWord = [256]bool{
	'{': true, '}': true, '[': true, ']': true, ',': true, ':': true, '"': true, '/': true,
	' ': true, '\t': true, '\r': true, '\n': true,
}

// skipToken returns the offset after the string, word or mark at i.
func skipToken(text []byte, i int) int {
	switch c := byteAt(text, i); {
	case c == '"':
		for i++; i < len(text) && text[i] != '"'; i++ {
			if text[i] == '\\' {
				i++
			}
		}
	case c == '/': // a broken comment hides the rest
		return len(text)
	case !endsWord[c]:
		for i+1 < len(text) && !endsWord[text[i+1]] {
			i++
		}
	}
	return min(i+1, len(text))
}

// An extent is where a value ends, how many keys and values it has, and how deep they lie.
type extent struct{ end, values, depth int }

// measure goes through the value at i.
func measure(text []byte, i int) (e extent) {
	for depth := 0; ; i = skipExtra(text, e.end) {
		switch byteAt(text, i) {
		case '{', '[':
			depth++
			e.values, e.depth = e.values+1, max(e.depth, depth)
		case '}', ']':
			depth--
		case ',', ':':
		default:
			e.values++
		}
		if e.end = skipToken(text, i); depth <= 0 || e.end == len(text) {
			return e
		}
	}
}

// A standardized text has spaces in place of its comments and trailing commas.
type standardized struct {
	text []byte
	// comment and comma are the offsets of the first of each, or -1.
	comment, comma int
}

// standardize copies the text only if it must change it.
func standardize(text []byte) standardized {
	s := standardized{text, -1, -1}
	erase := func(first *int, from, to int) {
		if s.comment < 0 && s.comma < 0 {
			s.text = bytes.Clone(text)
		}
		if *first < 0 {
			*first = from
		}
		for i := from; i < to; i++ {
			s.text[i] = ' '
		}
	}
	// previous and beforeThat are the offsets of the last two tokens.
	for end, previous, beforeThat := 0, 0, 0; end < len(text); {
		start := skipExtra(text, end)
		if start > end {
			if slash := bytes.IndexByte(text[end:start], '/'); slash >= 0 {
				erase(&s.comment, end+slash, start)
			}
		}
		if c := byteAt(text, start); (c == '}' || c == ']') && text[previous] == ',' && strings.IndexByte("{[,:", text[beforeThat]) < 0 {
			erase(&s.comma, previous, previous+1)
		}
		end, previous, beforeThat = skipToken(text, start), start, previous
	}
	return s
}
