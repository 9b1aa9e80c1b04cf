package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// JSON returns an encoder whose output is safe on a terminal. It writes what
// [Text] would escape as \u escapes, and other text as it is.
func JSON(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(jsonWriter{out})
	encoder.SetEscapeHTML(false)
	return encoder
}

// A jsonWriter is given whole values, in which only strings hold more than
// printable ASCII and layout.
type jsonWriter struct{ out io.Writer }

func (w jsonWriter) Write(value []byte) (int, error) {
	var escaped bytes.Buffer
	rest := value
	for at := bytes.IndexFunc(rest, unsafeInJSON); at >= 0; at = bytes.IndexFunc(rest, unsafeInJSON) {
		r, size := utf8.DecodeRune(rest[at:])
		escaped.Write(rest[:at])
		fmt.Fprintf(&escaped, `\u%04x`, r)
		rest = rest[at+size:]
	}
	if escaped.Len() > 0 {
		if _, err := escaped.WriteTo(w.out); err != nil {
			return 0, err
		}
	}
	if _, err := w.out.Write(rest); err != nil {
		return 0, err
	}
	return len(value), nil
}

// unsafeInJSON leaves out the controls that JSON itself escapes.
func unsafeInJSON(r rune) bool {
	return r > '~' && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}
