package screen

import (
	"errors"
	"strings"
)

// Lines is the error for a message whose line breaks and tabs are meant.
type Lines string

func (l Lines) Error() string { return string(l) }

// Unwrap returns the pieces of text, since clientkit.PrintableError keeps the
// layout between wrapped errors.
func (l Lines) Unwrap() (pieces []error) {
	for piece := range strings.FieldsFuncSeq(string(l), func(r rune) bool { return r == '\n' || r == '\t' }) {
		pieces = append(pieces, errors.New(piece))
	}
	return pieces
}
