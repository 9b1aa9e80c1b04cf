package command

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
)

var errNoSprint = errors.New("no sprint is open here; `lifeloop-sprint start TASK --check COMMAND` starts one, and `lifeloop-sprint report` shows the last")

func newFinishCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "finish",
		Short: "Verify, accept and finalize, and print the report",
		Long: `Run every check on the work tree as it is now. If all pass, accept the work and
end the sprint. Otherwise exit 1 and accept nothing: fix it, and finish again.`,
		Args: cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			if !c.state.Open() {
				return errNoSprint
			}
			if c.state.Working() {
				if err := a.judge(c); err != nil {
					return err
				}
			}
			if err := a.end(c); err != nil {
				return err
			}
			if settlement := c.state.Settlement(); settlement != machine.SettleAccept {
				return fmt.Errorf("nothing is accepted: the sprint was already settled as %q", settlement)
			}
			return nil
		}),
	}
}

// judge accepts the work if every predicate passes.
func (a *app) judge(c *console) error {
	if err := c.requireSoundLogs(); err != nil {
		return err
	}
	short := c.state.Frozen.Packet.Short()
	if short {
		// A report is never rewritten, so none is staged until the checks pass.
		if err := c.openDispatch(); err != nil {
			return err
		}
		if err := c.do(machine.Op{Kind: machine.Check}); err != nil {
			return err
		}
		if err := a.requirePass(c, c.state.Checking.Run); err != nil {
			return err
		}
		if err := c.reportWork(); err != nil {
			return err
		}
	}
	// Only `verify` takes the evidence of a manual step, so its PASS is kept.
	if short || c.state.Outbox.Verification.Verdict() != machine.Pass {
		if err := c.request(gateway.Request{Op: machine.Op{Kind: machine.Verify}, JustChecked: short}); err != nil {
			return err
		}
	}
	d := c.state.Outbox
	if err := a.requirePass(c, d.Verification); err != nil {
		return err
	}
	return c.do(machine.Op{Kind: machine.AckRouteResult, Dispatch: d.ID, Artifact: d.Artifact.Digest})
}

// requireSoundLogs finds damage that the snapshot hides, since a report reads every log.
func (c *console) requireSoundLogs() error {
	if c.state.Sprint == 0 {
		return nil
	}
	_, err := report.Build(c.Gateway, 0)
	return err
}

func (a *app) requirePass(c *console, run machine.Run) error {
	if run.Verdict() == machine.Pass {
		return nil
	}
	text := report.RunText(c.Gateway, c.state, run) + "Nothing is accepted. Next: " + report.Next(c.state) + ".\n"
	if err := a.print(text); err != nil {
		return err
	}
	return errReported
}

// openDispatch makes sure of a dispatch with no report. An earlier finish may
// have been stopped half way.
func (c *console) openDispatch() error {
	if c.state.Lease() != "" {
		return nil
	}
	return c.do(machine.Op{Kind: machine.PrepareRoute, Target: defaultExecutor, Dispatch: c.state.Outbox.ID})
}

// reportWork takes the steps that an executor with the MCP server would.
func (c *console) reportWork() error {
	d := c.state.Outbox
	if d.Sent == "" {
		sent := machine.Op{Kind: machine.RecordRouteSent, Dispatch: d.ID, Text: "no receipt; a person brought the work to finish"}
		if err := c.do(sent); err != nil {
			return err
		}
	}
	if err := c.do(machine.Op{Kind: machine.CaptureCompleteDiff, Dispatch: d.ID}); err != nil {
		return err
	}
	return c.as(machine.Actor{Role: machine.Executor, Name: d.Target}, gateway.Request{Op: machine.Op{
		Kind: machine.StageReport, Dispatch: d.ID, Artifact: c.state.Outbox.Artifact.Digest,
		Verdict: machine.Pass, Text: "Staged by finish for the executor, after every check passed.",
	}})
}

// end finalizes the sprint as it stands, with a heartbeat of its own, and prints the report.
func (a *app) end(c *console) error {
	if err := c.do(machine.Op{Kind: machine.PrepareFinalization, Settlement: c.state.Settlement()}); err != nil {
		return err
	}
	if err := c.heartbeat(); err != nil {
		return err
	}
	if err := c.do(machine.Op{Kind: machine.AckFinalization}); err != nil {
		return err
	}
	return a.printReport(c, c.state.Sprint, false)
}

// heartbeat stands in for a scheduler's.
func (c *console) heartbeat() error {
	op := machine.Op{Kind: machine.Heartbeat, Event: rand.Text()}
	return c.as(machine.Actor{Role: machine.Host, Name: "lifeloop-sprint"}, gateway.Request{Op: op})
}

func newPruneCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "prune",
		Short: "Delete the diffs, output and baselines of finished sprints",
		Long: `Delete the diffs, output and baselines of this work tree's finalized sprints.
Their logs stay, so their reports do too.`,
		Args: cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			pruned, err := c.Store.Prune()
			if err != nil {
				return err
			}
			return a.print(fmt.Sprintf("Finished sprints pruned: %d\n", pruned))
		}),
	}
}
