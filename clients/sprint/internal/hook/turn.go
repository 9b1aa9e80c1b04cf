package hook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// gitTimeout leaves time within the first profile's timeout to count the turn.
const gitTimeout = 4 * time.Second

// endTurn counts the turn, and sends the agent back once for each path that it
// changed outside the boundary.
func (c *call) endTurn() (*contract.CallbackResponse, error) {
	state, err := c.gateway.Store.State()
	if err != nil || !state.Working() {
		return nil, err
	}
	if state.Frozen.Packet.Short() {
		return c.stop(state)
	}
	turn := machine.Op{Kind: machine.RecordTurn, Event: c.eventKey(), Session: c.sessionKey(), Tokens: c.tokens(), Outside: state.Strays}
	var gitErr error
	if c.completed() {
		ctx, cancel := context.WithTimeout(c.ctx, gitTimeout)
		defer cancel()
		var strays []string
		if strays, gitErr = c.gateway.Strays(ctx, state); gitErr == nil {
			turn.Outside = strays
		}
	}
	result, err := c.record(turn)
	if err != nil {
		return nil, err
	}
	if gitErr != nil {
		return nil, fmt.Errorf("the write boundary was not checked: %w", gitErr)
	}
	isNew := func(path string) bool { return !slices.Contains(state.Strays, path) }
	if !result.Changed || !slices.ContainsFunc(turn.Outside, isNew) {
		return nil, nil
	}
	response := contract.NewResponse()
	return response, response.SetDirective(contract.Directive{
		Action: contract.ActionContinue,
		Reason: fmt.Sprintf("These paths changed outside the sprint's write boundary (%s): %q. "+
			"Undo the changes that you made there, and leave anyone else's alone. If the work needs them, report BLOCKED.",
			state.Frozen.Packet.WriteBoundary, turn.Outside),
	})
}

// completed reports whether the agent ended the turn itself. No other can be continued.
func (c *call) completed() bool {
	return c.facts.Outcome == contract.OutcomeCompleted || c.facts.Outcome == ""
}

// tokens returns the size of the context, or 0 if it is not known.
func (c *call) tokens() int64 {
	if pressure := c.facts.Pressure; pressure != nil && pressure.TotalTokens != nil {
		return int64(*pressure.TotalTokens)
	}
	return 0
}

// meter returns the state, once the session's last turn has its tokens. Some
// harnesses write that figure only after the turn's end has been reported.
func (c *call) meter() (machine.State, error) {
	state, err := c.gateway.Store.State()
	if err != nil || state.Unmetered != c.sessionKey() || c.tokens() == 0 {
		return state, err
	}
	return c.note(state, machine.Op{Kind: machine.MeterTurn, Session: c.sessionKey(), Tokens: c.tokens()}), nil
}

func (c *call) endSession() (*contract.CallbackResponse, error) {
	_, err := c.meter()
	return nil, err
}
