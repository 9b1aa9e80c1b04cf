package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
)

// A shellFlag is the value of --shell. It is empty for this system's own.
type shellFlag string

func (s *shellFlag) register(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(s, "shell", usage+":\nposix or powershell (default powershell on Windows)")
	_ = cmd.RegisterFlagCompletionFunc("shell", completeValues([]string{preview.ShellPOSIX, preview.ShellPowerShell})) // the flag exists
}

func (s *shellFlag) String() string { return string(*s) }
func (s *shellFlag) Type() string   { return "string" }

func (s *shellFlag) Set(value string) error {
	if value != preview.ShellPOSIX && value != preview.ShellPowerShell {
		return errors.New("give posix or powershell")
	}
	*s = shellFlag(value)
	return nil
}

func (s *shellFlag) isPowerShell() bool {
	return preview.IsPowerShell(string(*s))
}

func (s *shellFlag) failedScript() string {
	if s.isPowerShell() {
		return preview.FailedPowerShell
	}
	return preview.FailedScript
}
