package clientkit

import "strings"

// WithoutColors drops the codes that style a program's output.
func WithoutColors(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		plain, rest, found := strings.Cut(text, "\x1b")
		out.WriteString(plain)
		if !found {
			return out.String()
		}
		n := colorCodeLen(rest)
		if text = rest[n:]; n == 0 {
			out.WriteByte('\x1b')
		}
	}
}

// colorCodeLen measures the rest of such a code, after its escape character.
func colorCodeLen(text string) int {
	if strings.HasPrefix(text, "(B") {
		return len("(B")
	}
	parameters, ok := strings.CutPrefix(text, "[")
	n := span(parameters, func(c byte) bool { return isDigit(c) || c == ';' || c == ':' })
	if !ok || !startsWithAny(parameters[n:], "mK") {
		return 0
	}
	return len("[") + n + len("m")
}
