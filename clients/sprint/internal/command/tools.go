package command

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/server"
)

func newMCPCommand(a *app) *cobra.Command {
	return a.inRole(&cobra.Command{
		Use:   "mcp --role executor|root",
		Short: "Serve the operations as MCP tools on stdio",
		Long: `Serve a tool for each operation, in one role for as long as the server runs.
Roles guard against mistakes, not against a hostile process of the same user.`,
		Example: "  claude mcp add sprint -- lifeloop-sprint mcp --role executor",
		Args:    cobra.NoArgs,
	}, func(c *console, session server.Session, _ []string) error {
		if err := session.Serve(c.ctx, version, a.in, a.out); c.ctx.Err() == nil {
			return err
		}
		return nil // a signal is how harnesses stop a server
	})
}

func newCallCommand(a *app) *cobra.Command {
	names := server.ToolNames()
	return a.inRole(&cobra.Command{
		Use:   "call TOOL [JSON] --role executor|root",
		Short: "Run one of the MCP tools, and print its answer",
		Long:  "Run one operation as the MCP server would, for a script or a harness without MCP.",
		Example: `  lifeloop-sprint call capture_complete_diff '{"dispatch":"s1-d1"}' \
    --role executor`,
		ValidArgs: names,
		Args: cobra.MatchAll(cobra.RangeArgs(1, 2), func(cmd *cobra.Command, args []string) error {
			if err := cobra.OnlyValidArgs(cmd, args[:1]); err != nil {
				return fmt.Errorf("there is no tool %q; the tools are %v", args[0], names)
			}
			return nil
		}),
	}, func(c *console, session server.Session, args []string) error {
		answer, err := session.Call(c.ctx, args[0], []byte(cmp.Or(optional(args[1:]), "{}")))
		if err != nil {
			return err
		}
		return a.printJSON(answer)
	})
}

// inRole completes a command that acts in the role which its flags give.
func (a *app) inRole(cmd *cobra.Command, body func(*console, server.Session, []string) error) *cobra.Command {
	var actor machine.Actor
	cmd.Flags().Func("role", "the `role`: executor or root", func(value string) error {
		if actor.Role = machine.Role(value); actor.Role != machine.Executor && actor.Role != machine.Root {
			return fmt.Errorf("the role is %s or %s", machine.Executor, machine.Root)
		}
		return nil
	})
	_ = cmd.MarkFlagRequired("role") // the flag exists
	completeFlag(cmd, "role", string(machine.Executor), string(machine.Root))
	cmd.Flags().StringVar(&actor.Name, "name", "", "who acts, as a dispatch names its target (default the role)")
	cmd.RunE = a.act(func(c *console, args []string) error {
		actor.Name = cmp.Or(actor.Name, string(actor.Role))
		return body(c, server.Session{Gateway: c.Gateway, Actor: actor}, args)
	})
	return cmd
}
