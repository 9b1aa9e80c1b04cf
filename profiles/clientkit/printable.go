package clientkit

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes text safe to show on a terminal. Control characters, and
// those that reorder text, become Go escapes such as \x1b, and invalid UTF-8
// becomes U+FFFD. Newlines and tabs stay.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
