//go:build release

package releasecheck

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const installPage = "docs/install.md"

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// documented returns the first block of shell commands in a page that has a phrase.
// Running the page's own text keeps the page true.
func documented(t *testing.T, source released, page, phrase string) string {
	t.Helper()
	for _, block := range shellBlock.FindAllStringSubmatch(source.Read(page), -1) {
		if strings.Contains(block[1], phrase) {
			return block[1]
		}
	}
	require.FailNow(t, "the check follows the manual", "%s has no sh block with %q", page, phrase)
	return ""
}
