package command

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// interruptible lets run finish on Ctrl-C, so that it removes its temporary folder.
func interruptible(what string, run func(context.Context, *cobra.Command) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		err := run(ctx, cmd)
		if ctx.Err() != nil {
			return fmt.Errorf("the %s was interrupted", what)
		}
		return err
	}
}
