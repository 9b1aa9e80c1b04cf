package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/shell"
)

// envOff names the component that is off, to the predicates of a strip run.
const envOff = "LIFELOOP_SPRINT_OFF"

// An Observation is a person's result of a manual step, with the file that shows it.
type Observation struct {
	Verdict machine.Verdict
	File    string
}

func (o *observer) verify(ctx context.Context, op *machine.Op) error {
	op.Dispatch, op.Artifact = o.state.Outbox.ID, o.state.Outbox.Artifact.Digest
	if err := o.state.RequireCurrent(op); err != nil {
		return err
	}
	if err := o.readTree(ctx, op); err != nil {
		return err
	}
	if checked := o.state.Checking; o.request.JustChecked && checked.Tree == op.Tree {
		op.Run = checked.Run
		return nil
	}
	if err := o.run(ctx, op, o.state.Frozen.Packet, ""); err != nil {
		return err
	}
	_, disturbed, err := o.changes(ctx, op.Tree)
	op.Run.Disturbed = machine.Abridge(disturbed)
	return err
}

func (o *observer) revalidate(ctx context.Context, op *machine.Op) error {
	if err := o.state.RequireAccepted(); err != nil {
		return err
	}
	return o.run(ctx, op, o.state.Project.LastAccepted, "")
}

func (o *observer) trial(ctx context.Context, op *machine.Op) error {
	if err := o.state.RequirePacket(); err != nil {
		return err
	}
	off := ""
	if op.Kind == machine.StripRun && len(op.Components) > 0 {
		off = op.Components[0]
	}
	return o.run(ctx, op, o.state.Frozen.Packet, off)
}

// run fills op.Run.
func (o *observer) run(ctx context.Context, op *machine.Op, p *packet.Packet, off string) error {
	if err := o.runCommands(ctx, op, p, off); err != nil || len(p.Lasting().Predicates) == len(p.Predicates) {
		return err
	}
	tree, err := o.tree(ctx)
	if err != nil {
		return err
	}
	return o.judgeDiff(ctx, p, tree, op.Run.Results)
}

// runCommands first tries op on the rules with a result for nothing, so that a
// request which they refuse runs no command.
func (o *observer) runCommands(ctx context.Context, op *machine.Op, p *packet.Packet, off string) error {
	op.Run = machine.Run{Packet: p.Digest()}
	for _, predicate := range p.Predicates {
		op.Run.Results = append(op.Run.Results, machine.Result{Predicate: predicate.ID, Verdict: machine.Inconclusive})
	}
	if _, _, err := machine.Apply(o.state, *op); err != nil {
		return err
	}
	if err := o.takeManual(p, op.Run.Results); err != nil {
		return err
	}
	for i, predicate := range p.Predicates {
		if predicate.Command == "" {
			continue
		}
		result := &op.Run.Results[i]
		timeout := o.timeFor(predicate, op)
		if timeout <= 0 {
			result.Detail = Waits
			continue
		}
		output, code, failure := shell.Command{
			Line: predicate.Command, Dir: o.gateway.Root, Env: []string{envOff + "=" + off}, Timeout: timeout,
		}.Run(ctx)
		if ctx.Err() != nil {
			return fmt.Errorf("stopped during the predicate %s, and recorded nothing: %w", predicate.ID, context.Cause(ctx))
		}
		result.Verdict, result.Detail = judge(predicate, output, code, failure)
		switch timedOut := errors.Is(failure, shell.ErrTimeout); {
		case timedOut && timeout < predicate.Timeout():
			result.Detail, op.Slow = Waits, append(op.Slow, predicate.ID)
		case !timedOut && op.Kind == machine.Check && result.Verdict == machine.Inconclusive:
			result.Verdict = machine.Fail // a crash or a missing program is for the agent to mend
		}
		var err error
		if result.Evidence, err = o.keep(output); err != nil {
			return err
		}
	}
	return nil
}

// timeFor gives a command at most half of a hook's time, so that a slow one does
// not keep the next from running, and none if it was too slow before.
func (o *observer) timeFor(predicate packet.Predicate, op *machine.Op) time.Duration {
	switch {
	case o.deadline.IsZero():
		return predicate.Timeout()
	case slices.Contains(o.state.Checking.Slow, predicate.ID), slices.Contains(op.Slow, predicate.ID):
		return 0
	}
	return min(predicate.Timeout(), o.request.Within/2, time.Until(o.deadline))
}

func judge(predicate packet.Predicate, output []byte, code int, failure error) (machine.Verdict, string) {
	const cannotExecute, notFound = 126, 127 // the shell's own codes
	switch {
	case failure != nil:
		return machine.Inconclusive, failure.Error()
	case code == cannotExecute || code == notFound:
		return machine.Inconclusive, fmt.Sprintf("exit %d: a command could not be run", code)
	case code != 0:
		return machine.Fail, fmt.Sprintf("exit %d", code)
	case !bytes.Contains(output, []byte(predicate.OutputContains)):
		return machine.Fail, fmt.Sprintf("exit 0, but the output lacks %.80q", predicate.OutputContains)
	}
	return machine.Pass, "exit 0"
}

func (o *observer) takeManual(p *packet.Packet, results []machine.Result) error {
	for i, predicate := range p.Predicates {
		if predicate.Manual != "" {
			results[i].Detail = fmt.Sprintf("a manual step; a person gives --pass %s=FILE or --fail %[1]s=FILE", predicate.ID)
		}
	}
	for id, seen := range o.request.Manual {
		i := slices.IndexFunc(p.Predicates, func(p packet.Predicate) bool { return p.ID == id && p.Manual != "" })
		if i < 0 {
			return fmt.Errorf("%s has no manual predicate %q; a command's result is never taken on anyone's word", p.ID, id)
		}
		evidence, err := readEvidence(seen.File)
		if err != nil {
			return fmt.Errorf("evidence for %s: %w", id, err)
		}
		results[i].Verdict, results[i].Detail = seen.Verdict, "observed by a person"
		if results[i].Evidence, err = o.keep(evidence); err != nil {
			return err
		}
	}
	return nil
}

func readEvidence(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, shell.MaxOutputBytes+1))
	if err == nil && (len(data) == 0 || len(data) > shell.MaxOutputBytes) {
		err = fmt.Errorf("%s is empty or over %d MiB; give a log or a screenshot of the step", path, shell.MaxOutputBytes>>20)
	}
	return data, err
}
