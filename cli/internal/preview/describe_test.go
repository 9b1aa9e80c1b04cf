package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

func TestDescribeBreaksLinesOnlyWhereTheShellDoes(t *testing.T) {
	for command, want := range map[string]string{
		"first\nsecond":      "  first\n  second\n",
		"one \\\n  --folded": "  one \\\n    --folded\n",
		"cd 'a\nb'\nnext":    "  cd 'a\\nb'\n  next\n",
		"cd 'a \\\nb'":       "  cd 'a \\\\nb'\n",
		"it's open":          "  it's open\n",
	} {
		assert.Equal(t, "Run:\n"+want, Describe("", harness.Finding{Message: "Run:", Command: command}))
	}
}
