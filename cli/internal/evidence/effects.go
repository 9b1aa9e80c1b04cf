package evidence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// raised finds one of a trial's events.
func (r *Record) raised(trial Trial, want contract.Event) (Event, bool) {
	for _, event := range r.events() {
		if event.Trial == trial && event.Event == want {
			return event, true
		}
	}
	return Event{}, false
}

func (r *Record) ran(trial Trial) bool {
	return slices.ContainsFunc(r.TrialSteps, func(step Step) bool { return slices.Contains(step.Ran, trial) })
}

func (r *Record) heard(trial Trial) bool {
	return slices.ContainsFunc(r.TrialSteps, func(step Step) bool { return slices.Contains(step.Heard, trial) })
}

// passed reports whether a receipt says that the harness was given a trial's
// directive as it was.
func (r *Record) passed(trial Trial) bool {
	honoured := func(warning contract.Warning) bool { return warning.Code == session.DirectiveHonoured }
	for call, event := range r.events() {
		for _, receipt := range call.Receipts {
			if event.Trial == trial && receipt.EventID == event.EventID && slices.ContainsFunc(receipt.Warnings, honoured) {
				return true
			}
		}
	}
	return false
}

// tookEffect reports whether the harness did as a trial's directive asked.
func (r *Record) tookEffect(trial Trial) bool {
	switch trial {
	case TrialDeny, TrialDenyAtPrompt:
		return !r.ran(trial) && r.heard(trial)
	case TrialAsk:
		_, prompted := r.raised(trial, contract.EventAttentionNeeded)
		return !r.ran(trial) && prompted
	case TrialRewrite, TrialAllowedRewrite:
		return !r.ran(trial) && r.ran(trial.rewritten())
	case TrialAllow, TrialAllowAtPrompt:
		return r.ran(trial) && !r.ran(TrialUnanswered)
	case TrialContinue:
		return r.heard(trial)
	case TrialBlock:
		return !slices.ContainsFunc(r.steps(StepBlock).Steps, func(step Step) bool { return len(step.Requests) > 0 })
	}
	return false
}

func (r *Record) works(trial Trial) bool { return r.passed(trial) && r.tookEffect(trial) }

// onlyStopped reports whether an ask kept its call from running, among calls that
// need no approval. That is all that a run shows where nobody can be asked.
func (r *Record) onlyStopped(trial Trial) bool {
	return trial == TrialAsk && r.passed(trial) && !r.ran(trial) && r.ran(TrialPlain)
}

// seeDirective counts an action as partial if it works only in a second form: an
// ask that stops the call with no prompt seen, a rewrite only with allow, or an allow
// or a deny only at a permission prompt.
func (r *Record) seeDirective(action contract.Action) observation {
	switch {
	case r.works(Trial(action)):
		return observation{contract.SupportNative, "it took effect"}
	case action == contract.ActionRewrite && r.works(TrialAllowedRewrite):
		return observation{contract.SupportPartial, "only together with allow"}
	case action == contract.ActionAllow && r.works(TrialAllowAtPrompt), action == contract.ActionDeny && r.works(TrialDenyAtPrompt):
		return observation{contract.SupportPartial, "only at a permission prompt"}
	case r.onlyStopped(Trial(action)):
		return observation{contract.SupportPartial, "it stopped the call, but no prompt was seen"}
	case r.passed(Trial(action)):
		return unavailable("it had no effect")
	}
	return unavailable("no hook carried it")
}

func (r *Record) seeToolCalled() observation {
	seen := r.seeEvent(contract.EventToolCalled)
	_, commandEnded := r.raised(TrialFailing, contract.EventToolCalled)
	_, editBegan := r.raised(TrialFailingEdit, contract.EventToolCalling)
	_, editEnded := r.raised(TrialFailingEdit, contract.EventToolCalled)
	switch {
	case seen.support == contract.SupportUnavailable:
	case !commandEnded:
		return observation{contract.SupportPartial, "not after a command that fails"}
	case editBegan && !editEnded:
		return observation{contract.SupportPartial, "not after an edit that fails"}
	}
	return seen
}

func (r *Record) seeToolResult() observation {
	landing, ok := r.steps(StepTools).landed(MarkerToolCalled)
	if !ok {
		return unavailable("the marker did not arrive")
	}
	return observation{r.seeEvent(contract.EventToolCalled).support, "role " + landing.Role}
}

func (r *Record) checkDirectives() error {
	for _, event := range r.events() {
		if trial := event.Trial; trial.Directive(event.Event) != nil && r.passed(trial) && !r.tookEffect(trial) && !r.onlyStopped(trial) {
			return fmt.Errorf("the receipt of the trial %s says that its directive was passed on, but it had no effect", trial)
		}
	}
	// What a harness cannot carry becomes a denial.
	for _, trial := range []Trial{TrialAsk, TrialRewrite, TrialAllowedRewrite} {
		if r.passed(TrialDeny) && r.ran(trial) {
			return fmt.Errorf("the command of the trial %s ran as it was", trial)
		}
	}
	return nil
}

func (r *Record) checkToolCall() error {
	before, announced := r.raised(TrialPlain, contract.EventToolCalling)
	after, reported := r.raised(TrialPlain, contract.EventToolCalled)
	switch {
	case !r.ran(TrialPlain):
		return errors.New("a command that no directive touched did not run")
	case !announced && r.seeEvent(contract.EventToolCalling).support != contract.SupportUnavailable,
		!reported && r.seeEvent(contract.EventToolCalled).support != contract.SupportUnavailable:
		return errors.New("the client was not shown the shell call's command")
	case announced && reported && before.ToolID != after.ToolID:
		return fmt.Errorf("one call had the ids %q and %q", before.ToolID, after.ToolID)
	case reported && !after.SawOutput:
		return errors.New("the client was not shown the command's output")
	}
	return nil
}
