package clientkit

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes text safe to show on a terminal. Control characters, and
// those that reorder or break a line, become Go escapes such as \x1b, and invalid
// UTF-8 becomes U+FFFD. Newlines and tabs stay.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		if unprintable(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unprintable(r rune) bool {
	if r <= '~' {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// PrintableLine is [Printable] for a path or a name: it escapes line ends and tabs too.
func PrintableLine(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(Printable(text))
}

// PrintableJSON is [Printable] for encoded JSON, whose value it keeps.
func PrintableJSON(text string) string {
	return Printable(strings.ReplaceAll(text, "\x7f", `\u007f`)) // JSON has no \x
}

// PrintableError words an error as [PrintableLine] would, but with a line for
// each of those that [errors.Join] joined. So no path in it can start a line.
func PrintableError(err error) string {
	text := err.Error()
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		joined, ok := cause.(interface{ Unwrap() []error })
		if !ok {
			continue
		}
		head, ends := strings.CutSuffix(text, errors.Join(joined.Unwrap()...).Error())
		if !ends {
			break
		}
		var lines []string
		for _, part := range joined.Unwrap() {
			lines = append(lines, PrintableError(part))
		}
		if heading, ok := strings.CutSuffix(head, ":\n"); ok {
			return PrintableLine(heading) + ":\n" + strings.Join(lines, "\n")
		}
		return PrintableLine(head) + strings.Join(lines, "\n")
	}
	return PrintableLine(text)
}
