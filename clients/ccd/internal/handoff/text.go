package handoff

import (
	"regexp"
	"strings"
	"sync"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	maxNameBytes = 64
	gap          = " [...] "
)

// Excerpt returns text without its secrets, in at most limit bytes.
func Excerpt(text string, limit int) string {
	return shorten(clean(text), limit)
}

func clean(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return strings.TrimSpace(clientkit.Printable(clientkit.Redact(withoutColors(text))))
}

// colorCodes is compiled on demand, since most calls see none.
var colorCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(\[[0-9;:]*[mK]|\(B)`) })

// withoutColors drops the codes that style a program's output. They would hide a
// secret's label or prefix, and an error's.
func withoutColors(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colorCodes().ReplaceAllString(text, "")
}

// shorten cuts the middle out of a text, since a request or a conclusion often
// comes last.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	room := max(0, limit-len(gap))
	head, tail := text[:room-room/3], text[len(text)-room/3:]
	return strings.ToValidUTF8(head, "") + gap + strings.ToValidUTF8(tail, "")
}

// ending keeps the end of a text, where a command says what went wrong.
func ending(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return gap[1:] + strings.ToValidUTF8(text[len(text)-limit+len(gap):], "")
}

// cleanPath does not redact, since a generated name in a path is no secret and
// the path is of no use without it.
func cleanPath(path string) string {
	const limit = 1000
	return shorten(clientkit.Printable(path), limit)
}
