package hook

import (
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// direct puts a response's directive in the answer, or degrades the receipt.
func (c *call) direct(event session.Event, result *router.Result) {
	directive, err := result.Response.Directive()
	if directive == nil && err == nil {
		return
	}
	receipt := &result.Receipt
	if err != nil {
		receipt.Degrade(contract.Warning{Code: "directive_refused", Message: err.Error()})
		return
	}
	if reason := c.refusal(event, directive); reason != "" {
		receipt.Degrade(contract.Warning{Code: "directive_refused", Message: fmt.Sprintf("%s was refused: %s", directive.Action, reason)})
		return
	}
	c.answer.Directive = directive
	receipt.Warnings = append(receipt.Warnings, contract.Warning{Code: directiveHonoured, Message: string(directive.Action) + " was passed to the harness"})
}

const directiveHonoured = "directive_honoured"

// refusal returns why a directive cannot be honoured, or "". An honoured
// continue is stored first, so that no fault can let a second one through.
func (c *call) refusal(event session.Event, directive *contract.Directive) string {
	at := contract.EventFrameOpening
	if directive.Action == contract.ActionContinue {
		at = contract.EventFrameEnding
	}
	limit := c.Adapter.Limit
	switch {
	case !slices.Contains(c.profile.May, directive.Action):
		return fmt.Sprintf(`the profile lacks "may": [%q]`, directive.Action)
	case event.Name != at:
		return "it applies only at " + string(at)
	case event.Frame.FrameClass != contract.FrameTopLevel:
		return "it does not apply to a subagent"
	case event.Inferred || event.Outcome != "" && event.Outcome != contract.OutcomeCompleted:
		return "the frame is over"
	case c.hook.Directive != directive.Action:
		return fmt.Sprintf("%s cannot carry it at %s", c.Adapter.ID, c.hook.Name)
	case limit.Measure(directive.Reason) > limit.Max:
		return fmt.Sprintf("its reason takes %d %s, and the limit is %d", limit.Measure(directive.Reason), limit.Unit, limit.Max)
	case directive.Action == contract.ActionBlock:
		return ""
	}
	first := false
	c.remember(func(m *memory) { first = m.Stream.Continue(event) })
	switch {
	case !c.remembered:
		return "without the session's state, it could loop"
	case !first:
		return "this turn has been continued once already"
	}
	return ""
}

func (c *call) blocked() bool {
	return c.answer.Directive != nil && c.answer.Directive.Action == contract.ActionBlock
}

// endBlockedFrame returns the events that end a frame which the harness will
// now never run or close.
func (c *call) endBlockedFrame() (events []session.Event) {
	c.remember(func(m *memory) {
		signal := session.Signal{Kind: session.Close, Echo: true, Outcome: contract.OutcomeBlocked}
		events = m.Stream.Advance([]session.Signal{signal}, session.Moment{})
	})
	return events
}
