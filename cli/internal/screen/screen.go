// Package screen prepares text for a terminal.
package screen

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Width is the number of columns that output is laid out for.
const Width = 80

// Line escapes every control character, so that text from a client or a
// harness stays on one line and cannot drive the terminal.
func Line(text string) string { return clientkit.PrintableLine(text) }

// Text is like [Line], but keeps line breaks and tabs.
func Text(text string) string { return clientkit.Printable(text) }

// Error escapes an error's message as [Line] does. Only the breaks between joined
// errors and within [Lines] stay.
func Error(err error) string { return clientkit.PrintableError(err) }

// Wrap escapes text and breaks it between words. The first line starts with
// prefix, and later ones line up under it. The result ends with a newline.
func Wrap(prefix, text string) string {
	indent := utf8.RuneCountInString(prefix)
	var out strings.Builder
	out.Grow(len(prefix) + len(text) + len(text)/4) // for the indents
	out.WriteString(prefix)
	column, newLine := indent, "\n"+strings.Repeat(" ", indent)
	for word := range strings.FieldsSeq(Line(text)) {
		size := utf8.RuneCountInString(word)
		switch {
		case column == indent:
		case column+1+size > Width:
			out.WriteString(newLine)
			column = indent
		default:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += size
	}
	out.WriteByte('\n')
	return out.String()
}

// Count gives a number with its noun, as in "1 case" and "2 cases".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// A Palette colours text, or leaves it plain.
type Palette struct{ on bool }

// PaletteFor colours only on a terminal, and honours NO_COLOR.
func PaletteFor(w io.Writer) Palette {
	return Palette{IsTerminal(w) && os.Getenv("NO_COLOR") == "" && !dumb()}
}

func dumb() bool { return os.Getenv("TERM") == "dumb" }

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Good marks what works.
func (p Palette) Good(text string) string { return p.paint("32", text) }

// Warn marks a shortfall.
func (p Palette) Warn(text string) string { return p.paint("33", text) }

// Bad marks a failure.
func (p Palette) Bad(text string) string { return p.paint("31", text) }

// Dim marks what matters less.
func (p Palette) Dim(text string) string { return p.paint("2", text) }

// Bold marks a heading.
func (p Palette) Bold(text string) string { return p.paint("1", text) }

func (p Palette) paint(code, text string) string {
	if !p.on {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
