package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	labelWidth = 14
	lineWidth  = 80
)

// A table is labelled rows of text, wrapped and made safe for a terminal.
type table struct{ strings.Builder }

// row adds nothing for an empty value.
func (t *table) row(label, value string) {
	column := 0
	for word := range strings.FieldsSeq(clientkit.Printable(value)) {
		width := utf8.RuneCountInString(word)
		switch {
		case column == 0:
			column, _ = fmt.Fprintf(t, "%-*s", labelWidth-1, label)
		case column+1+width > lineWidth:
			fmt.Fprintf(t, "\n%*s", labelWidth-1, "")
			column = labelWidth - 1
		}
		t.WriteString(" " + word)
		column += 1 + width
	}
	if column > 0 {
		t.WriteByte('\n')
	}
}
