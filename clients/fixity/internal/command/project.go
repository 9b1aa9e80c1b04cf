package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/client"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// inProject gives cmd a --project flag, and runs body on that project's store.
func inProject(cmd *cobra.Command, body func(storeDir string, args []string) error) *cobra.Command {
	cmd.Flags().String("project", ".", "a `folder` in the project")
	_ = cmd.MarkFlagDirname("project") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := storeDir(cmd)
		if err != nil {
			return fail(err)
		}
		return fail(body(dir, args))
	}
	return cmd
}

func storeDir(cmd *cobra.Command) (string, error) {
	project := cmd.Flag("project").Value.String()
	if _, err := os.Stat(project); err != nil {
		return "", fmt.Errorf("--project: %w", err)
	}
	return client.StoreDir(project)
}

// fullID accepts an id with or without its prefix.
func fullID(arg string) string { return notice.IDPrefix + strings.TrimPrefix(arg, notice.IDPrefix) }

// fullIDs returns each id once.
func fullIDs(args []string) []string {
	var ids []string
	for _, arg := range args {
		if !slices.Contains(ids, fullID(arg)) {
			ids = append(ids, fullID(arg))
		}
	}
	return ids
}

// update changes the store, and waits only so long for a session that holds it.
func update(cmd *cobra.Command, dir string, change func(*memory.Store) error) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), client.LockWait)
	defer cancel()
	return memory.Update(ctx, dir, change)
}

func completeID(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	dir, err := storeDir(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	signals, _ := memory.All(dir) // offer what is sound
	var ids []cobra.Completion
	for _, signal := range signals {
		if strings.HasPrefix(signal.ID, typed) {
			ids = append(ids, cobra.CompletionWithDesc(signal.ID, clientkit.PrintableLine(signal.Text)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
