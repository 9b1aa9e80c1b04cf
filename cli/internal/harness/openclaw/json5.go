package openclaw

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// maxJSON5Bytes is low because a lent spelling is six times as long.
const maxJSON5Bytes = 192 << 10

// throughJSON applies a JSON edit to a JSON5 file. Bare keys and single-quoted
// strings are lent a JSON spelling for the edit, and get their own back after
// it, so that no byte outside the edit changes. What else JSON5 allows, such as
// a hexadecimal number, is left for the edit to refuse.
func throughJSON(file []byte, edit func(text []byte) ([]byte, error)) ([]byte, error) {
	// OpenClaw itself writes plain JSON, which may list thousands of models.
	if len(file) == 0 || json.Valid(bytes.TrimPrefix(file, []byte("\ufeff"))) {
		return edit(file)
	}
	if len(file) > maxJSON5Bytes {
		return nil, fmt.Errorf("%w: it is not plain JSON, and is over the limit of %d KiB for JSON5; save it as plain JSON, or move parts of it to other files with $include", contract.ErrUnreadable, maxJSON5Bytes>>10)
	}
	// Comments and JSON strings are matched too, so that nothing matches inside them.
	// One that is never closed also matches, or each later search would go through it.
	const openText = `'(?:[^'\\\n]|\\.)*`
	tokens := regexp.MustCompile(`//.*|/\*(?s:.*?)(?:\*/|$)|"(?:[^"\\]|\\.)*"?|` + openText + `'?|[\pL_$][\pL\pN_$]*\s*:`)
	unclosed := regexp.MustCompile(`^` + openText + `$`)
	spellings := map[string][]byte{}
	text := tokens.ReplaceAllFunc(file, func(token []byte) []byte {
		if token[0] == '/' || token[0] == '"' || unclosed.Match(token) {
			return token
		}
		own := token
		if token[0] != '\'' {
			own = bytes.TrimRight(token, ": \t\r\n\f")
		}
		lent := jsonSpelling(string(own))
		spellings[lent] = own
		return append([]byte(lent), token[len(own):]...)
	})
	restore := func(text []byte) []byte {
		return tokens.ReplaceAllFunc(text, func(token []byte) []byte {
			if own, ok := spellings[string(token)]; ok {
				return own
			}
			return token
		})
	}
	if !bytes.Equal(restore(text), file) {
		return nil, errors.New("its JSON5 cannot be edited safely: put its keys and strings in double quotes")
	}
	edited, err := edit(text)
	if err != nil || edited == nil {
		return nil, err
	}
	return restore(edited), nil
}

// jsonSpelling quotes a bare key or a single-quoted string in a way that nobody
// writes: with escapes for plain characters, one for a key and all for a
// string. Escapes in the token stay as text, since no plugin id holds one.
func jsonSpelling(token string) string {
	text, quoted := strings.CutPrefix(token, "'")
	// The shortest strings keep their closing quote, to differ from "" and from a key.
	if quoted && utf8.RuneCountInString(text) > 2 {
		text = text[:len(text)-1]
	}
	var out strings.Builder
	for i, r := range text {
		if r <= 0xffff && (quoted || i == 0) {
			fmt.Fprintf(&out, `\u%04X`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
