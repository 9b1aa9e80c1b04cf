package clientkit

import (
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
	return strings.ReplaceAll(strings.ReplaceAll(Printable(text), "\n", `\n`), "\t", `\t`)
}

// PrintableJSON is [Printable] for encoded JSON, whose value it keeps.
func PrintableJSON(text string) string {
	return Printable(strings.ReplaceAll(text, "\x7f", `\u007f`)) // JSON has no \x
}

// PrintableError words an error as [PrintableLine] would, so that no path in it can
// start a line. It keeps the layout between the errors that it wraps, as of
// [errors.Join], and the break in a wrapping such as "heading:\n%w".
func PrintableError(err error) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // it takes one step down the tree
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	case interface{ Unwrap() error }:
		causes = append(causes, err.Unwrap())
	}
	var out strings.Builder
	rest := err.Error()
	for _, cause := range causes {
		if cause == nil {
			continue
		}
		before, after, found := strings.Cut(rest, cause.Error())
		if !found {
			continue
		}
		if heading, ok := strings.CutSuffix(before, ":\n"); ok && after == "" {
			out.WriteString(PrintableLine(heading) + ":\n")
		} else {
			out.WriteString(printableGap(before))
		}
		out.WriteString(PrintableError(cause))
		rest = after
	}
	return out.String() + printableGap(rest)
}

// printableGap escapes the text around a wrapped error, unless it is only layout.
func printableGap(text string) string {
	if strings.Trim(text, "\n\t") == "" {
		return text
	}
	return PrintableLine(text)
}
