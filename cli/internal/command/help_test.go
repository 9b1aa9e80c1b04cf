package command

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryHelpScreenHasAnExampleAndFits(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		var screen strings.Builder
		cmd.SetOut(&screen)
		require.NoError(t, cmd.Help())
		assert.Contains(t, screen.String(), "Examples:", cmd.CommandPath())
		for line := range strings.SplitSeq(screen.String(), "\n") {
			assert.LessOrEqual(t, utf8.RuneCountInString(strings.ReplaceAll(line, "\t", "        ")), 80, "%s: %s", cmd.CommandPath(), line)
		}
		for _, child := range cmd.Commands() {
			if !child.Hidden {
				check(child)
			}
		}
	}
	root := newRootCommand(nil)
	root.InitDefaultHelpCmd()
	check(root)
}
