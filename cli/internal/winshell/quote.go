package winshell

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// bare matches what no shell needs quoted: a long flag, or a plain name or path.
var bare = pattern(`^(--[a-z-]+|[A-Za-z/][\w./:-]*)$`)

// Word returns a text as one argument of a PowerShell command.
func Word(text string) string {
	if bare().MatchString(text) {
		return text
	}
	return Quote(text)
}

// Quote returns a PowerShell expression for a text, in printable ASCII.
func Quote(text string) string {
	parts := pieces(text)
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, "+") + ")"
}

// pieces returns the terms whose sum is a text. The first is a string. A
// character goes by its number if a code page or a harness could change it,
// which also covers the typographic quotes that would end a string.
func pieces(text string) []string {
	var parts []string
	var run strings.Builder
	flush := func() {
		if run.Len() > 0 || len(parts) == 0 {
			parts = append(parts, "'"+strings.ReplaceAll(run.String(), "'", "''")+"'")
		}
		run.Reset()
	}
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit >= ' ' && unit <= '~' && unit != '"' && unit != '$' {
			run.WriteByte(byte(unit))
			continue
		}
		flush()
		parts = append(parts, fmt.Sprintf("[char]0x%04X", unit))
	}
	flush()
	return parts
}
