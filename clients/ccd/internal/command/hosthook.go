package command

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const (
	hostHookName = "host-hook"
	oldOutput    = "hook-protocol"
)

var (
	oldHosts = []string{"claude", "codex"}
	oldHooks = []string{"on-session-start", "before-prompt-build", "on-compaction-notice", "on-agent-end", "on-session-end"}
)

func newHostHookCommand() *cobra.Command {
	var output, path, host, hook string
	cmd := &cobra.Command{
		Use:   hostHookName,
		Short: "Answer one of CCD's old hook lines, through lifeloop",
		Long: `Pass a native hook call to "lifeloop hook --profile ccd-compat". With
CCD_BIN=lifeloop-ccd, the hooks of an old CCD install run this. The event comes
from the native input, not from --hook.`,
		Example: `  lifeloop-ccd --output hook-protocol host-hook --path . --host claude \
    --hook on-session-start < input.json`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&path, "path", "", "the project's `folder`; the working folder if empty")
	choices := []struct {
		name, usage string
		value       *string
		known       []string
	}{
		{"output", "the output `format`: hook-protocol", &output, []string{oldOutput}},
		{"host", "the `harness`: claude or codex", &host, oldHosts},
		{"hook", "CCD's `name` for the hook", &hook, oldHooks},
	}
	output = oldOutput
	for _, flag := range choices {
		cmd.Flags().StringVar(flag.value, flag.name, *flag.value, flag.usage)
		_ = cmd.RegisterFlagCompletionFunc(flag.name, cobra.FixedCompletions(flag.known, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	}
	cmd.RunE = run(func(cmd *cobra.Command, _ []string) error {
		for _, flag := range choices {
			if !slices.Contains(flag.known, *flag.value) {
				return fmt.Errorf("--%s is %q; expected %s", flag.name, *flag.value, strings.Join(flag.known, ", "))
			}
		}
		return forward(cmd, path, host)
	})
	return cmd
}

// forward runs Lifeloop's hook on this process's own streams.
func forward(cmd *cobra.Command, dir, host string) error {
	// CCD_BIN may name a file that is not on PATH, where ccd-compat looks for
	// this program. Lifeloop is usually installed beside it.
	if self, err := os.Executable(); err == nil {
		folders := append(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(self))
		if err := os.Setenv("PATH", strings.Join(folders, string(filepath.ListSeparator))); err != nil {
			return err
		}
	}
	hook := exec.Command("lifeloop", "hook", "--host", host, "--profile", "ccd-compat")
	hook.Dir, hook.Stdin, hook.Stdout, hook.Stderr = dir, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	err := hook.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("lifeloop is not installed; put it on PATH or beside lifeloop-ccd")
	case hook.ProcessState.ExitCode() == 1:
		return errReported
	}
	return fmt.Errorf("lifeloop hook: %w", err)
}
