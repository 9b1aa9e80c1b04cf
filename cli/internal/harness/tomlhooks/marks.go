package tomlhooks

import (
	"bytes"
	"iter"
)

// marks yields the punctuation outside strings and comments, with its offset. The
// library has no tokenizer, and its parser holds a whole value before it can be counted.
func marks(file []byte) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for i := 0; i < len(file); i++ {
			switch c := file[i]; c {
			case '#':
				comment, _, _ := bytes.Cut(file[i:], []byte("\n"))
				i += len(comment)
			case '"', '\'':
				i += stringLength(file[i:]) - 1
			case '=', ',', '.', '[', ']', '{', '}':
				if !yield(i, c) {
					return
				}
			}
		}
	}
}

// stringLength measures the string that text starts with, quotes included.
func stringLength(text []byte) int {
	quote, delimiter := text[0], text[:1]
	if len(text) >= 3 && text[1] == quote && text[2] == quote {
		delimiter = text[:3]
	}
	for i := len(delimiter); i < len(text); i++ {
		if text[i] == '\\' && quote == '"' {
			i++
		} else if text[i] == quote && bytes.HasPrefix(text[i:], delimiter) {
			// A long string may end with quotes of its own.
			return len(text) - len(bytes.TrimLeft(text[i:], string(quote)))
		}
	}
	return len(text)
}
