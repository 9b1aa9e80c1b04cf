package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// lookupHost returns the harness that a --host flag names.
func lookupHost(id string) (registry.Host, error) {
	host, ok := registry.Lookup(id)
	if !ok {
		return host, usageError("%w", unknown("host", id, registry.IDs()))
	}
	return host, nil
}

// unknown words the error for a value that is not one of the known ones.
func unknown[T ~string](what string, got T, known []T) error {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	typed := strings.ToLower(fmt.Sprintf("%.64s", got))
	distance := func(name string) int { return levenshtein.ComputeDistance(typed, name) }
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(nearest)/3) || strings.HasPrefix(typed, nearest) {
		return fmt.Errorf("unknown %s %.64q; did you mean %q?", what, got, nearest)
	}
	return fmt.Errorf("unknown %s %.64q; expected one of %s", what, got, strings.Join(names, ", "))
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
