// Package hook answers Lifeloop's events for an executor's session.
package hook

import (
	"cmp"
	"context"
	_ "embed" // for Profile
	"errors"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Profile attaches Sprint to a harness.
//
//go:embed profile.json
var Profile string

// A Client answers for the executor with a name, in the work tree that an
// event names, or else in Dir.
type Client struct {
	Executor string
	Dir      string
	// CheckTime is what the checks may take together at the agent's stop.
	CheckTime time.Duration
}

// A call is one event being answered.
type call struct {
	ctx       context.Context
	executor  string
	request   *contract.CallbackRequest
	facts     contract.Facts
	gateway   *gateway.Gateway
	checkTime time.Duration
	// unsaved is why a note that the answer does not rest on was not recorded.
	unsaved error
}

// Handle answers one event.
func (c Client) Handle(ctx context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
	request := &envelope.Request
	facts, err := request.Facts()
	if err != nil {
		return nil, err
	}
	frame := request.FrameContext
	if frame != nil && frame.FrameClass == contract.FrameSubcall && request.Event != contract.EventToolCalling {
		return nil, nil
	}
	var answer func(*call) (*contract.CallbackResponse, error)
	switch request.Event {
	case contract.EventSessionStarted, contract.EventContextCompacted:
		answer = (*call).brief
	case contract.EventFrameOpening:
		answer = (*call).openTurn
	case contract.EventToolCalling:
		if facts.Tool != nil && facts.Tool.Kind == contract.ToolEdit {
			answer = (*call).guard
		}
	case contract.EventFrameEnding:
		answer = (*call).endTurn
	case contract.EventSessionEnding:
		answer = (*call).endSession
	case contract.EventSupervisorTick:
		answer = (*call).tick
	case contract.EventReceiptEmitted:
		if facts.Receipt != nil && len(facts.Receipt.PayloadReceipts) > 0 {
			answer = (*call).acknowledge
		}
	}
	if answer == nil {
		return nil, nil
	}
	dir := c.Dir
	if facts.ProjectDir != "" {
		dir = facts.ProjectDir
	}
	g, err := gateway.Open(dir)
	if err == nil {
		g, err = g.Follow(facts.Cwd)
	}
	if err != nil {
		return nil, err
	}
	this := &call{ctx: ctx, executor: c.Executor, request: request, facts: facts, gateway: g, checkTime: c.CheckTime}
	response, err := answer(this)
	if err != nil || this.unsaved == nil {
		return response, err
	}
	response = cmp.Or(response, contract.NewResponse())
	response.Status = contract.StatusDegraded
	response.Warnings = append(response.Warnings, contract.Warning{Code: "not_saved", Message: "the sprint could be read but not written: " + this.unsaved.Error()})
	return response, nil
}

// note records what a later call can record as well, and returns the state after
// that. So a full disk does not keep the sprint from the agent.
func (c *call) note(state machine.State, op machine.Op) machine.State {
	result, err := c.record(op)
	if c.unsaved = cmp.Or(c.unsaved, err); result.Changed {
		return result.State
	}
	return state
}

// record commits what Lifeloop saw. The sprint may have moved on meanwhile,
// which is nobody's fault, so a refusal only counts as no change.
func (c *call) record(op machine.Op) (gateway.Result, error) {
	return c.submit(gateway.Request{Op: op})
}

func (c *call) submit(request gateway.Request) (gateway.Result, error) {
	request.Actor = host()
	result, err := c.gateway.Do(c.ctx, request)
	if _, refused := errors.AsType[*machine.Refusal](err); refused {
		return gateway.Result{}, nil
	}
	return result, err
}

func host() machine.Actor { return machine.Actor{Role: machine.Host, Name: "lifeloop"} }

func (c *call) eventKey() string {
	return shortKey(c.request.HarnessSessionID + "\x00" + c.request.EventID)
}

func (c *call) sessionKey() string { return shortKey(c.request.HarnessSessionID) }

// shortKey keeps an id from outside, of any length, from growing the state.
func shortKey(id string) string { return contract.Digest(id)[len("sha256:"):][:16] }
