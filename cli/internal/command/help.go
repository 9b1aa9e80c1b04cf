package command

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// mendBuiltins makes what cobra supplies behave as the other commands do: each
// screen has an example and fits 80 columns, and a mistyped name is a usage error.
func mendBuiltins(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		var text strings.Builder
		out := cmd.OutOrStderr()
		defer cmd.SetOut(out)
		cmd.SetOut(&text)
		if err := usage(cmd); err != nil {
			return err
		}
		_, err := io.WriteString(out, strings.Replace(text.String(), "for more information about a command", "for more about a command", 1))
		return err
	})
	if root.CompletionOptions.DisableDefaultCmd {
		return // only the called command was built
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()

	help, _, _ := root.Find([]string{"help"})
	help.Example = "  lifeloop help asset preview"
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
	root.RemoveCommand(help) // cobra adds it again as it runs, and it is no part of the reference

	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(lifeloop completion bash)"
	completion.Args, completion.RunE, completion.SuggestionsMinimumDistance = nil, runGroup, 2
	for _, shell := range completion.Commands() {
		shell.Long = strings.NewReplacer("you can install it", "install it", "\t", "  ").Replace(shell.Long)
		shell.Example = "  lifeloop completion " + shell.Name()
	}
}
