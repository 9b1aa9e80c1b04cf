package command

import (
	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

func newDispatchCommand(a *app) *cobra.Command {
	op := machine.Op{Kind: machine.PrepareRoute}
	cmd := &cobra.Command{
		Use:   "dispatch [INSTRUCTIONS]",
		Short: "Ask the executor for the work, or for a repair",
		Long: `Put a dispatch in the outbox. Lifeloop gives it to the executor at its next turn.
After a report, a further dispatch is a repair, and counts against the budget.`,
		Example: "  lifeloop-sprint dispatch 'The empty name still crashes it.'",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.step(func(c *console, args []string) error {
			op.Text, op.Dispatch = optional(args), c.state.Outbox.ID
			if c.state.Lease() != "" { // then this can only repeat the open dispatch
				op.Dispatch = c.state.Outbox.RepairOf
			}
			return c.do(op)
		}),
	}
	cmd.Flags().StringVar(&op.Target, "to", defaultExecutor, "the executor's `name`")
	return cmd
}

func newAcceptCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "accept",
		Short: "Accept the verified result, and prepare finalization",
		Long: `Accept the current dispatch's result. It needs a PASS report and a passed verify
of the diff that is in the work tree now, all within the write boundary.`,
		Example: "  lifeloop-sprint verify && lifeloop-sprint accept",
		Args:    cobra.NoArgs,
		RunE: a.step(func(c *console, _ []string) error {
			d := c.state.Outbox
			if err := c.do(machine.Op{Kind: machine.AckRouteResult, Dispatch: d.ID, Artifact: d.Artifact.Digest}); err != nil {
				return err
			}
			return c.do(machine.Op{Kind: machine.PrepareFinalization})
		}),
	}
}

func newFinalizeCommand(a *app) *cobra.Command {
	var settlement string
	cmd := &cobra.Command{
		Use:   "finalize",
		Short: "End the sprint, once a heartbeat has read back PAUSED",
		Long: `Settle and pause the sprint, if that is still to do. Then end it and print its
report, or exit 1 if no heartbeat has read back PAUSED yet. A sprint that start
made gets its heartbeat at once.`,
		Example: "  lifeloop-sprint finalize\n  lifeloop-sprint finalize --settlement inconclusive",
		Args:    cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			before := c.state.Finalization.Settlement
			if err := c.do(machine.Op{Kind: machine.PrepareFinalization, Settlement: machine.Settlement(settlement)}); err != nil {
				return err
			}
			if before == "" {
				if err := a.print("Settled as " + string(c.state.Settlement()) + ", and PAUSED.\n"); err != nil {
					return err
				}
			}
			if c.state.Open() && c.state.Frozen.Packet.Short() {
				if err := c.heartbeat(); err != nil {
					return err
				}
			}
			if err := c.do(machine.Op{Kind: machine.AckFinalization}); err != nil {
				return err
			}
			return a.printReport(c, c.state.Sprint, false)
		}),
	}
	cmd.Flags().StringVar(&settlement, "settlement", "", "with no accepted result: revise, repair, restore or inconclusive")
	completeFlag(cmd, "settlement", "accept", "revise", "repair", "restore", "inconclusive")
	return cmd
}

func newResumeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "Resume a sprint that transport failures paused",
		Args:  cobra.NoArgs,
		RunE:  a.step(func(c *console, _ []string) error { return c.do(machine.Op{Kind: machine.Resume}) }),
	}
}

func newInboxCommand(a *app) *cobra.Command {
	return newParentCommand(&cobra.Command{Use: "inbox", Short: "Send the agent a message"}, &cobra.Command{
		Use:   "add TEXT",
		Short: "Give the agent a message at the start of its next turn",
		Long: `The message is sent at each turn's start until a receipt says that it was
delivered. The status lists those that wait.`,
		Example: "  lifeloop-sprint inbox add 'Use the staging database.'",
		Args:    cobra.ExactArgs(1),
		RunE: a.step(func(c *console, args []string) error {
			return c.do(machine.Op{Kind: machine.InboxAdd, Text: args[0]})
		}),
	})
}
