package command

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/hook"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newCallbackCommand(a *app) *cobra.Command {
	var executor string
	var checkTime time.Duration
	cmd := &cobra.Command{
		Use:   "callback",
		Short: "Answer one event; Lifeloop runs this",
		Long:  "Read a dispatch envelope from stdin, and print a callback response.",
		Args:  cobra.NoArgs,
		RunE:  run(func(ctx context.Context, _ []string) error { return a.answerEvent(ctx, executor, checkTime) }),
	}
	cmd.Flags().StringVar(&executor, "name", defaultExecutor, "the executor whose dispatches these sessions get")
	cmd.Flags().DurationVar(&checkTime, "check-time", hook.DefaultCheckTime, "the `time` for all checks at the agent's stop; keep it under the profile's timeout")
	return cmd
}

func (a *app) answerEvent(ctx context.Context, executor string, checkTime time.Duration) error {
	client := hook.Client{Executor: executor, Dir: a.dir, CheckTime: checkTime}
	return callback.Serve(a.in, a.out, func(envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
		return client.Handle(ctx, envelope)
	})
}

func newHeartbeatCommand(a *app) *cobra.Command {
	var host, transportFailure string
	cmd := &cobra.Command{
		Use:   "heartbeat",
		Short: "Print a supervisor.tick for your scheduler to send",
		Long: `Print a new supervisor.tick envelope for this work tree. It changes nothing
until it is sent through Lifeloop.`,
		Example: "  lifeloop-sprint heartbeat |\n    lifeloop event invoke --profile sprint-profile.json",
		Args:    cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			adapter, ok := contract.LookupAdapter(host)
			if !ok {
				return fmt.Errorf("there is no harness %q; `lifeloop manifest list` names them", host)
			}
			tick, err := contract.Encode(hook.NewTick(adapter.Manifest, c.Root, transportFailure))
			if err != nil {
				return err
			}
			return a.print(clientkit.PrintableJSON(string(tick)) + "\n")
		}),
	}
	cmd.Flags().StringVar(&host, "host", "claude", "the `harness` that the tick's receipt names")
	cmd.Flags().StringVar(&transportFailure, "transport-failure", "", "a failure to reach the executor that the scheduler saw")
	return cmd
}

func newAfterWriteCommand(a *app) *cobra.Command {
	var background bool
	cmd := &cobra.Command{
		Use:   "after-write",
		Short: "Run the packet's after_write command where it is still owed",
		Long: `Each transition and heartbeat does this in the background. Run it yourself to
wait for that, or to try a failed command again at once.`,
		Args: cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			wait := time.Hour
			if background {
				wait = 100 * time.Millisecond
			}
			return c.RunAfterWrite(c.ctx, wait)
		}),
	}
	cmd.Flags().BoolVar(&background, "background", false, "leave the work to a process that is already at it")
	_ = cmd.Flags().MarkHidden("background") // the flag exists
	return cmd
}
