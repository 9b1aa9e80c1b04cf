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
	Path    string
	Aliases []string
	Hidden  bool
	Example string
	// Arities are the small numbers of arguments that it takes.
	Arities []int
	// Choices are the first arguments that it completes.
	Choices []string
	Flags   []Flag
	// Refused are the small sets of flags that the rules for its groups refuse.
	Refused [][]string
}

// A Flag is one of a command's flags, its own or inherited.
type Flag struct {
	Name, Shorthand, Type, Default string
	Hidden                         bool
	Required                       bool
	// Choices are the values that it completes.
	Choices []string
}

// Flag returns the flag with a name, or one that has none.
func (c Command) Flag(name string) Flag {
	if i := slices.IndexFunc(c.Flags, func(f Flag) bool { return f.Name == name }); i >= 0 {
		return c.Flags[i]
	}
	return Flag{}
}

// Root stands between a program and its root command.
func Root(root *cobra.Command) *cobra.Command {
	if os.Getenv(Variable) == "" {
		return root
	}
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	if json.NewEncoder(os.Stdout).Encode(Tree(root)) != nil {
		os.Exit(1)
	}
	os.Exit(0)
	return nil
}

// Tree describes a command, and all below it.
func Tree(cmd *cobra.Command) []Command {
	c := Command{Path: cmd.CommandPath(), Aliases: cmd.Aliases, Hidden: cmd.Hidden, Example: cmd.Example, Choices: bare(cmd.ValidArgs)}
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
	c.Refused = refused(cmd, nil, c.Flags)
	commands := []Command{c}
	for _, child := range cmd.Commands() {
		commands = append(commands, Tree(child)...)
	}
	return commands
}

// refused has cobra judge the given flags, alone and with more of the rest.
func refused(cmd *cobra.Command, given []string, rest []Flag) (sets [][]string) {
	if cmd.ValidateFlagGroups() != nil {
		sets = append(sets, slices.Sorted(slices.Values(given)))
	}
	// Three flags meet one rule, and break another.
	for i := 0; i < len(rest) && len(given) < 3; i++ {
		flag := cmd.Flag(rest[i].Name)
		flag.Changed = true
		sets = append(sets, refused(cmd, append(given, flag.Name), rest[i+1:])...)
		flag.Changed = false
	}
	return sets
}

func describeFlag(cmd *cobra.Command, flag *pflag.Flag) Flag {
	f := Flag{Name: flag.Name, Shorthand: flag.Shorthand, Type: flag.Value.Type(), Default: flag.DefValue, Hidden: flag.Hidden}
	f.Required = flag.Annotations[cobra.BashCompOneRequiredFlag] != nil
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
