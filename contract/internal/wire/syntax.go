package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A SyntaxError reports input that is not one JSON value in UTF-8.
type SyntaxError struct {
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("not JSON: line %d, column %d: %s", e.Line, e.Column, e.Problem)
}

func syntaxError(data []byte, offset int, problem string) error {
	before := data[:max(0, min(offset, len(data)))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &SyntaxError{bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(line) + 1, problem}
}

// checkSyntax refuses what encoding/json refuses, and also the two faults that
// it would silently turn into U+FFFD.
func checkSyntax(data []byte) error {
	if !utf8.Valid(data) {
		offset := 0
		for {
			r, size := utf8.DecodeRune(data[offset:])
			if r == utf8.RuneError && size == 1 {
				return syntaxError(data, offset, "invalid UTF-8; save the document as UTF-8")
			}
			offset += size
		}
	}
	if !json.Valid(data) {
		syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(struct{})))
		return syntaxError(data, int(syntax.Offset)-1, syntax.Error())
	}
	if offset := loneSurrogate(data); offset >= 0 {
		return syntaxError(data, offset, "invalid UTF-8: a \\u escape holds half of a surrogate pair")
	}
	return nil
}

// loneSurrogate returns the offset in valid JSON of the first \u escape that
// is not a character, or -1.
func loneSurrogate(data []byte) int {
	escaped := func(at int) rune {
		if !bytes.HasPrefix(data[at:], []byte(`\u`)) {
			return 0
		}
		code, _ := strconv.ParseUint(string(data[at+2:at+6]), 16, 16)
		return rune(code)
	}
	for at := 0; ; {
		next := bytes.IndexByte(data[at:], '\\')
		if next < 0 {
			return -1
		}
		at += next
		switch first := escaped(at); {
		case !utf16.IsSurrogate(first):
			at += len(`\n`)
		case utf16.DecodeRune(first, escaped(at+6)) == utf8.RuneError:
			return at
		default:
			at += len(`\ud83d\ude00`)
		}
	}
}
