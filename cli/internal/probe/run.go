package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/cli/internal/evidence"
	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Probe runs one harness through the steps of a session.
type Probe struct {
	Host   string
	Recipe *Recipe
	Site   Site
	// Wire is the version whose claims [Probe.Record] tries.
	Wire contract.Wire
	// Recording makes the run slower and its record repeatable.
	Recording bool
	// Progress is told of each step as it starts.
	Progress func(step string)
}

// A step is one thing that the user does. With no action, it is a turn.
type step struct {
	name, prompt string
	fresh, asks  bool
	// mayFail is set where a harness may report the step's purpose as an error.
	mayFail bool
	tokens  uint64
	// replies come before the model's usual one.
	replies []standin.Reply
	action  func(ctx context.Context, box *Sandbox) (Output, error)
}

// An outcome is what one step added.
type outcome struct {
	step
	requests []standin.Request
	receipts []contract.LifecycleReceipt
}

func (p Probe) steps() []step {
	steps := []step{
		{name: evidence.StepStart, prompt: "Start the work.", fresh: true, tokens: standin.DefaultTokens},
		{name: evidence.StepResume, prompt: "Carry on with it.", tokens: p.Recipe.PressureTokens},
		{name: evidence.StepPressure, prompt: "Take the next step.", tokens: p.Recipe.PressureTokens},
		{name: evidence.StepCompaction, action: func(ctx context.Context, box *Sandbox) (Output, error) {
			return box.Compact(ctx, box.Project)
		}},
		{name: evidence.StepAfterCompaction, prompt: "Pick it up again.", tokens: standin.DefaultTokens},
	}
	if p.Recipe.Reset != nil {
		steps = append(steps,
			step{name: evidence.StepReset, action: func(ctx context.Context, box *Sandbox) (Output, error) {
				return p.Recipe.Reset(ctx, box, box.Project)
			}},
			step{name: evidence.StepAfterReset, prompt: "Begin afresh.", tokens: standin.DefaultTokens})
	}
	// With no server, each turn's process has ended the session itself.
	if p.Recipe.Serve != nil {
		steps = append(steps, step{name: evidence.StepEnd, action: func(_ context.Context, box *Sandbox) (Output, error) {
			box.Stop()
			return Output{}, nil
		}})
	}
	return steps
}

// A run is a probe at work in its sandbox.
type run struct {
	Probe
	box      *Sandbox
	calls    *callLog
	receipts map[string]bool // the ids that earlier steps saw
}

// with opens a sandbox, makes the control run in it, and calls work.
func (p Probe) with(ctx context.Context, work func(*run, evidence.Control) error) (err error) {
	box, err := Open(ctx, p.Host, p.Recipe, p.Site)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	box.Setenv(envvar.Origin + "=" + envvar.OriginProbe)
	box.Setenv(envvar.ProbeFill + "=" + fillFile(box))
	r := &run{Probe: p, box: box, receipts: map[string]bool{}}
	if r.calls, err = r.tapHooks(); err != nil {
		return err
	}
	done, err := r.take(ctx, step{name: "control", prompt: "Work with no hook.", fresh: true})
	if err != nil {
		return err
	}
	control := evidence.Control{Requests: len(done.requests)}
	for _, request := range done.requests {
		if request.Contains(evidence.MarkerPrefix) || len(Payloads(request)) > 0 {
			control.Markers++
		}
	}
	return work(r, control)
}

func (r *run) install(ctx context.Context, profile string) error {
	r.Progress("install")
	if err := r.box.Install(ctx, profile); err != nil {
		return fmt.Errorf("install the hooks: %w", err)
	}
	return r.box.Trust(ctx)
}

func (r *run) take(ctx context.Context, s step) (done outcome, err error) {
	r.Progress(s.name)
	earlier := len(r.box.Model.Requests())
	if s.action != nil {
		_, err = s.action(ctx, r.box)
	} else {
		r.box.Model.Script(s.replies...)
		r.box.Model.Script(standin.Reply{Tokens: s.tokens})
		_, err = r.box.Turn(ctx, Turn{Prompt: s.prompt, Resume: !s.fresh, Asks: s.asks})
	}
	// A turn that a client blocked must not leave its reply to the next.
	r.box.Model.Forget()
	if err == nil || s.mayFail && ctx.Err() == nil {
		r.calls.await(ctx)
		done = outcome{step: s, requests: r.box.TurnRequests(earlier)}
		done.receipts, err = r.newReceipts(ctx)
	}
	if err != nil {
		return done, fmt.Errorf("%s %s, step %s: %w", r.Host, r.box.Version, s.name, err)
	}
	return done, nil
}

// newReceipts reads the ledger as an operator does.
func (r *run) newReceipts(ctx context.Context) ([]contract.LifecycleReceipt, error) {
	out, err := r.box.run(ctx, r.box.Project, r.Site.Lifeloop, "receipt", "list", "--json", "--all")
	if err != nil {
		return nil, err
	}
	var receipts []contract.LifecycleReceipt
	for line := range bytes.Lines([]byte(strings.TrimSpace(out.Stdout))) {
		var receipt contract.LifecycleReceipt
		if err := contract.Decode(line, &receipt); err != nil {
			return nil, fmt.Errorf("receipt list: %w", err)
		}
		if !r.receipts[receipt.ReceiptID] {
			r.receipts[receipt.ReceiptID] = true
			receipts = append(receipts, receipt)
		}
	}
	return receipts, nil
}
