package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newInitCommand(a *app) *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a packet to fill in",
		Long: `Write a packet's template to FILE, by default sprint.toml in the repository's
root. A file that is there is never overwritten.`,
		Example: "  lifeloop-sprint init\n  lifeloop-sprint init --repair repair.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.act(func(c *console, args []string) error {
			text := packet.Template
			if project := c.state.Project; repair {
				if len(project.Reopened) == 0 {
					return errors.New("no sprint is REOPENED; `lifeloop-sprint revalidate` finds out")
				}
				text = project.LastAccepted.Repair(project.Reopened).Format()
			}
			path := c.PacketPath(optional(args))
			if err := create(path, text); err != nil {
				return err
			}
			freeze := shellquote.Join(append([]string{"lifeloop-sprint", "freeze"}, args...)...)
			return a.print(fmt.Sprintf("Wrote %s.\nEdit it, then run: %s\n", clientkit.PrintableLine(path), clientkit.PrintableLine(freeze)))
		}),
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "write the proposed repair of a REOPENED sprint")
	return cmd
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; edit it, or name another file", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func optional(args []string) string { return cmp.Or(args...) }

func newFreezeCommand(a *app) *cobra.Command {
	var dispatch bool
	var op machine.Op
	cmd := &cobra.Command{
		Use:   "freeze [FILE]",
		Short: "Fix a packet, or a new version of it",
		Long: `Check the packet in FILE (by default sprint.toml) and fix it. The work tree as
it is now becomes the baseline of the sprint's diff.

To change a frozen packet, raise its version and give --reason and
--confirmed-by. That voids the current dispatch.`,
		Example: `  lifeloop-sprint freeze --dispatch
  lifeloop-sprint freeze --reason 'the fix needs lib/' --confirmed-by "$USER"`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.step(func(c *console, args []string) error {
			op.Kind = machine.Freeze
			if op.Text != "" || op.ConfirmedBy != "" {
				op.Kind = machine.Revise
			}
			err := c.request(gateway.Request{Op: op, PacketFile: optional(args)})
			if err != nil || !dispatch || c.state.Outbox.ID != "" {
				return err
			}
			return c.do(machine.Op{Kind: machine.PrepareRoute, Target: defaultExecutor})
		}),
	}
	cmd.Flags().BoolVar(&dispatch, "dispatch", false, "also dispatch the packet to the executor")
	cmd.Flags().StringVar(&op.Text, "reason", "", "why the frozen packet changes")
	cmd.Flags().StringVar(&op.ConfirmedBy, "confirmed-by", "", "the `name` of the person who confirms the change")
	return cmd
}
