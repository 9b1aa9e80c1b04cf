package geminikin

import (
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// Render always prints a value, because the harness obeys standard error when
// standard output is empty.
func Render(hook string, answer session.Answer) []byte {
	if answer.Empty() {
		return []byte("{}\n")
	}
	// Several hooks' texts are joined by one newline. Plain text is found again only
	// if a blank line ends it.
	if answer.Context != "" && !strings.HasPrefix(answer.Context, `{"payloads":[`) {
		answer.Context += "\n"
	}
	return harness.InASCII(harness.RenderHookOutput(hook, answer))
}

// EscapedSize counts an angle bracket as the entity that the harness makes of it.
func EscapedSize(text string) int {
	return len(text) + (len("&lt;")-1)*(strings.Count(text, "<")+strings.Count(text, ">"))
}
