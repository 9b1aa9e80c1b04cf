package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newSuggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Print lines that you may paste into your instruction file",
		Long: `Print a Markdown list of the rules and fixes that
agents are told. Fixity writes no instruction file itself.`,
		Example: "  lifeloop-fixity suggest",
		Args:    cobra.NoArgs,
	}
	return inProject(cmd, func(dir string, _ []string) error {
		signals, damage := memory.All(dir)
		signals = slices.DeleteFunc(current(signals), func(s memory.Signal) bool { return s.Kind != memory.Correction && s.Fix == "" })
		if len(signals) == 0 && damage == nil {
			cmd.PrintErrln("Nothing recurs in this project that would make an instruction.")
		}
		for _, signal := range signals {
			line := signal.Text
			if signal.Kind == memory.Error {
				line = fmt.Sprintf("Known error: %s. %s", strings.TrimSuffix(line, "."), signal.Fix)
			}
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "- %s.\n", clientkit.PrintableLine(strings.TrimSuffix(line, "."))); err != nil {
				return err
			}
		}
		return damage
	})
}
