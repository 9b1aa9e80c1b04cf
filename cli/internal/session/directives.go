package session

import (
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// The warnings that say what became of a directive.
const (
	DirectiveHonoured = "directive_honoured"
	DirectiveRefused  = "directive_refused"
	// DirectiveNarrowed is for one that was passed on as something that grants less.
	DirectiveNarrowed = "directive_narrowed"
)

// reserveContinue spends a continue on a call that could use it, and returns how
// many the user turn had left. That is stored before the client is asked, so no
// later fault can let one too many through. [Stream.settleDirective] gives back
// one that was not used.
func (s *Stream) reserveContinue(events []Event, call *Call) (left uint64) {
	i := slices.IndexFunc(events, func(event Event) bool { return unfit(contract.ActionContinue, event, call) == "" })
	if i < 0 {
		return 0
	}
	most := call.Profile.MaxContinues
	if most == 0 {
		if s.Continued || events[i].StopActive {
			return 0
		}
		s.Continued = true
		return 1
	}
	// Some harnesses report another hook's continue as a prompt of the user's.
	if s.NewTurn && !events[i].StopActive {
		s.Continues = 0
	}
	s.NewTurn = false
	if bound := call.Channel.MostContinues; bound > 0 {
		most = min(most, bound)
	}
	if s.Continues >= most {
		return 0
	}
	s.Continues++
	return most - s.Continues + 1
}

// settleDirective takes in the directive that a written answer carried, if any.
func (s *Stream) settleDirective(draft *Draft) (changed bool) {
	switch {
	case draft.carries(contract.ActionBlock):
		// The client has been told that the frame is over.
		s.endBlockedFrame()
	case draft.carries(contract.ActionContinue) && draft.written:
		s.Continuing = true
	case draft.plan.continuesLeft > 0:
		s.Continued, s.Continues = false, max(s.Continues, 1)-1
	default:
		return false
	}
	return true
}

// endBlockedFrame ends a frame that the harness will now never run or close.
func (s *Stream) endBlockedFrame() []Event {
	return s.Advance([]Signal{{Kind: Close, Echo: true, Outcome: contract.OutcomeBlocked}}, Moment{})
}

// unfit returns why continue or block cannot be taken at an event, or "".
func unfit(action contract.Action, event Event, call *Call) string {
	moment := contract.EventFrameOpening
	if action == contract.ActionContinue {
		moment = contract.EventFrameEnding
	}
	cutShort := event.Outcome != "" && event.Outcome != contract.OutcomeCompleted
	switch {
	case !call.may(action):
		return notAllowed(action)
	case event.Name != moment:
		return "it applies only at " + string(moment)
	case event.Frame.FrameClass != contract.FrameTopLevel:
		return "it does not apply to a subagent"
	case event.Inferred || cutShort:
		return "the frame is over"
	case !call.carries(action):
		return fmt.Sprintf("%s cannot carry it at %s", call.Channel.Host, call.Channel.Hook)
	}
	return call.Channel.Refusal
}

func (c *Call) may(action contract.Action) bool { return slices.Contains(c.Profile.May, action) }

func (c *Call) carries(action contract.Action) bool {
	return slices.Contains(c.Channel.Directives, action)
}

func (c *Call) cannotCarry(action contract.Action) string {
	return fmt.Sprintf("%s cannot carry %s at %s", c.Channel.Host, action, c.Channel.Hook)
}

func notAllowed(action contract.Action) string {
	return fmt.Sprintf(`the profile lacks "may": [%q]`, action)
}

// A ruling is what becomes of a directive.
type ruling struct {
	// passed is what the harness is given, and nil if the directive is refused.
	passed *contract.Directive
	// why is set unless that is just what the client asked for.
	why string
}

// ruleOnFrame judges a continue or a block.
func (d *Draft) ruleOnFrame(directive *contract.Directive, event Event) ruling {
	call := &d.plan.call
	if why := unfit(directive.Action, event, call); why != "" {
		return ruling{why: why}
	}
	limit := call.Channel.Limit
	switch size := limit.Measure(directive.Reason); {
	case size > limit.Max:
		return ruling{why: fmt.Sprintf("its reason takes %d %s, and the limit is %d", size, limit.Unit, limit.Max)}
	case directive.Action == contract.ActionBlock:
	case !d.stateStored:
		return ruling{why: "without the session's state, it could loop"}
	case d.plan.continuesLeft == 0 && call.Profile.MaxContinues > 0:
		return ruling{why: fmt.Sprintf("this turn has been continued %s already", screen.Count(int(d.plan.state.Stream.Continues), "time"))}
	case d.plan.continuesLeft == 0:
		return ruling{why: "this turn has been continued once already"}
	}
	return ruling{passed: directive}
}

// direct puts a response's directive in the answer if it may be honoured, and
// returns the warning that says so or why not. That is nil if it has none.
func (d *Draft) direct(response *contract.CallbackResponse, event Event) *contract.Warning {
	directive, err := response.Directive()
	if err != nil && event.Tool != nil { // the error could quote the call
		return &contract.Warning{Code: DirectiveRefused, Message: "metadata.directive is not valid; check its action, its reason and its keys"}
	}
	if err != nil {
		return &contract.Warning{Code: DirectiveRefused, Message: err.Error()}
	}
	if directive == nil {
		return nil
	}
	var verdict ruling
	if directive.Action == contract.ActionContinue || directive.Action == contract.ActionBlock {
		verdict = d.ruleOnFrame(directive, event)
	} else {
		verdict = ruleOnTool(*directive, event, &d.plan.call)
	}
	if verdict.passed == nil {
		return &contract.Warning{Code: DirectiveRefused, Message: fmt.Sprintf("%s was refused: %s", directive.Action, verdict.why)}
	}
	d.directive = verdict.passed
	if verdict.why != "" {
		return &contract.Warning{Code: DirectiveNarrowed, Message: fmt.Sprintf("%s was passed to the harness in its place: %s", verdict.passed.Action, verdict.why)}
	}
	return &contract.Warning{Code: DirectiveHonoured, Message: string(directive.Action) + " was passed to the harness"}
}

// carries reports whether the answer holds a directive with that action.
func (d *Draft) carries(action contract.Action) bool {
	return d.directive != nil && d.directive.Action == action
}

// stops reports whether the answer refuses the prompt or the tool call that its
// text would have come with.
func (d *Draft) stops() bool {
	return d.carries(contract.ActionBlock) || d.carries(contract.ActionDeny)
}
