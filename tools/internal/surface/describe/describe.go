// Package describe prints a program's cobra tree. The freeze gate builds it
// into each program, since --help shows neither hidden commands nor exact
// defaults.
package describe

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Variable makes the program describe itself and exit, when it is set.
const Variable = "LIFELOOP_GATE_DESCRIBE"

// A Command is one node of the tree.
type Command struct {
	// Path is the program's name and the subcommands.
	Path       string
	Aliases    []string
	Use, Short string
	Hidden     bool
	Example    string
	// Arities are the small numbers of arguments that it takes.
	Arities []int
	// Choices are the first arguments that it completes.
	Choices []string
	Flags   []Flag
}

// A Flag is one of a command's flags, its own or inherited.
type Flag struct {
	Name, Shorthand, Type, Default string
	Usage                          string
	Hidden                         bool
	Required                       bool
	// Groups are cobra's rules for this flag together with others.
	Groups []Group
	// Choices are the values that it completes.
	Choices []string
}

// A Group is a rule, such as mutually_exclusive, and the flags under it.
type Group struct {
	Rule  string
	Flags []string
}

// Root stands between a program and its root command.
func Root(root *cobra.Command) *cobra.Command {
	if os.Getenv(Variable) == "" {
		return root
	}
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	if json.NewEncoder(os.Stdout).Encode(tree(root)) != nil {
		os.Exit(1)
	}
	os.Exit(0)
	return nil
}

func tree(cmd *cobra.Command) []Command {
	c := Command{Path: cmd.CommandPath(), Aliases: cmd.Aliases, Use: cmd.Use, Short: cmd.Short, Hidden: cmd.Hidden, Example: cmd.Example, Choices: bare(cmd.ValidArgs)}
	arg := append(slices.Clip(c.Choices), "x")[0]
	for n := range 4 {
		// A command that does not check its arguments has promised nothing of them.
		if (n == 0 || cmd.Args != nil) && cmd.ValidateArgs(slices.Repeat([]string{arg}, n)) == nil {
			c.Arities = append(c.Arities, n)
		}
	}
	add := func(flag *pflag.Flag) { c.Flags = append(c.Flags, describeFlag(cmd, flag)) }
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	commands := []Command{c}
	for _, child := range cmd.Commands() {
		commands = append(commands, tree(child)...)
	}
	return commands
}

func describeFlag(cmd *cobra.Command, flag *pflag.Flag) Flag {
	f := Flag{Name: flag.Name, Shorthand: flag.Shorthand, Type: flag.Value.Type(), Default: flag.DefValue, Usage: flag.Usage, Hidden: flag.Hidden}
	f.Required = flag.Annotations[cobra.BashCompOneRequiredFlag] != nil
	for _, rule := range []string{"required_if_others_set", "one_required", "mutually_exclusive"} {
		for _, flags := range flag.Annotations["cobra_annotation_"+rule] {
			f.Groups = append(f.Groups, Group{rule, strings.Fields(flags)})
		}
	}
	if complete, ok := cmd.GetFlagCompletionFunc(flag.Name); ok {
		if choices, directive := complete(cmd, nil, ""); directive&cobra.ShellCompDirectiveNoFileComp != 0 {
			f.Choices = bare(choices)
		}
	}
	return f
}

// bare drops the descriptions from completions.
func bare(completions []string) []string {
	var values []string
	for _, completion := range completions {
		value, _, _ := strings.Cut(completion, "\t")
		values = append(values, value)
	}
	return values
}
