package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// lookupHost returns the harness that a --host flag names.
func lookupHost(id string) (registry.Host, error) {
	host, ok := registry.Lookup(id)
	if !ok {
		return host, usageError("%w", screen.Unknown("host", id, registry.IDs()))
	}
	return host, nil
}

// completeHost and completeProfile give completion to a command's --host and
// --profile flags, which must exist.
func completeHost(cmd *cobra.Command) {
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(registry.IDs(), cobra.ShellCompDirectiveNoFileComp))
}

func completeProfile(cmd *cobra.Command) {
	_ = cmd.RegisterFlagCompletionFunc("profile", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		builtins := slices.DeleteFunc(profiles.Builtins(), func(id string) bool { return typed == "" || !strings.HasPrefix(id, typed) })
		if len(builtins) > 0 && len(typed) > strings.IndexByte(builtins[0], '-') {
			return builtins, cobra.ShellCompDirectiveNoFileComp
		}
		return []string{"json", "jsonc"}, cobra.ShellCompDirectiveFilterFileExt
	})
}

// requireFlags marks flags, which must exist, as required.
func requireFlags(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag)
	}
}
