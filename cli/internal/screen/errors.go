package screen

import (
	"strings"
)

// Error escapes an error's message as [Line] does. Only the breaks between joined
// errors and within [Lines] stay, so a newline in a path cannot pass for one.
func Error(err error) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // it takes one step down the tree
	case Lines:
		return Text(string(err))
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
		if before != "\n" {
			before = Line(before)
		}
		out.WriteString(before + Error(cause))
		rest = after
	}
	return out.String() + Line(rest)
}

// Lines is the error for a message whose line breaks and tabs are meant.
type Lines string

func (l Lines) Error() string { return string(l) }
