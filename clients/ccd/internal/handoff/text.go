package handoff

import (
	"strings"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	maxNameBytes  = 64
	maxCleanBytes = 128 << 10
	gap           = " [...] "
)

// Excerpt returns text without its secrets, in at most limit bytes.
func Excerpt(text string, limit int) string {
	return shorten(clean(text), limit)
}

// clean reads the two ends of a long text, and far more of them than any caller
// keeps, so that no secret which is cut in half there is kept.
func clean(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(shorten(text, maxCleanBytes), "\r\n", "\n"), "\r", "\n")
	return strings.TrimSpace(clientkit.Printable(clientkit.Redact(clientkit.WithoutColors(text))))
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
	return shorten(clientkit.PrintableLine(shorten(path, limit)), limit)
}
