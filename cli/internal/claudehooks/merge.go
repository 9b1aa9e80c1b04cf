package claudehooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// strength orders decisions as Claude Code does. No decision outweighs allow only
// among the files of a patch, each of which needs its own approval.
var strength = []contract.Action{
	contract.ActionAllow, "", contract.ActionRewrite, contract.ActionAsk,
	contract.ActionContinue, contract.ActionBlock, contract.ActionDeny,
}

func stronger(a, b contract.Action) bool {
	return slices.Index(strength, a) > slices.Index(strength, b)
}

// decide merges the answers to one input. It returns no action where none decides.
func decide(in *input, answers []answer) (directive contract.Directive) {
	var updated []byte
	for _, a := range answers {
		if a.action != "" && (directive.Action == "" || stronger(a.action, directive.Action)) {
			directive.Action = a.action
		}
		if a.updated != nil {
			updated = a.updated
		}
	}
	var reasons []string
	for _, a := range answers {
		if a.action == directive.Action && a.action != "" && a.action != contract.ActionAllow {
			reasons = append(reasons, cmp.Or(a.reason, fmt.Sprintf("The %s gave no reason.", a.hook)))
		}
	}
	directive.Reason = session.Cut(strings.Join(reasons, "\n\n"), session.MaxReasonBytes)

	// No harness lets Lifeloop end a turn, so a halt refuses what is about to happen.
	if i := slices.IndexFunc(answers, func(a answer) bool { return a.halts }); i >= 0 {
		if in.Event == permissionRequest && directive.Action == contract.ActionDeny {
			return directive
		}
		if in.Event != promptSubmit && in.Event != preToolUse {
			return contract.Directive{}
		}
		reason := cmp.Or(strings.TrimSpace(answers[i].haltReason), directive.Reason, fmt.Sprintf("The %s stopped the turn.", answers[i].hook))
		return contract.Directive{Action: eventNamed(in.Event).directives[0], Reason: session.Cut(reason, session.MaxReasonBytes)}
	}
	if updated == nil || directive.Action == contract.ActionDeny {
		return directive
	}
	var err error
	if directive.Input, err = in.call.rewritten(updated); err != nil {
		return contract.Directive{Action: contract.ActionDeny, Reason: "The call was not run: " + err.Error() + "."}
	}
	if directive.Input != nil {
		directive.Action = cmp.Or(directive.Action, contract.ActionRewrite)
	}
	return directive
}

// respond makes one response of all that the hooks said to an event.
func (c *Client) respond(event contract.Event, room uint64, answers []answer, directive contract.Directive) *contract.CallbackResponse {
	response := &contract.CallbackResponse{SchemaVersion: string(contract.WireV04), Status: contract.StatusObserved}
	warn := func(code, format string, args ...any) {
		response.Status = contract.StatusDegraded
		response.Warnings = append(response.Warnings, contract.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
	}
	var cut []hook
	response.ClientPayloads, cut = c.payloads(event, room, answers)
	for _, h := range cut {
		warn("context_cut", "the text of the %s was too long for this harness, so only its start was given", h)
	}
	var notices []string
	var failures []contract.FailureClass
	for _, a := range answers {
		notices = append(notices, a.notices...)
		if a.halts && a.hook.Event != promptSubmit {
			notices = append(notices, a.haltReason)
			if eventNamed(a.hook.Event).aboutTool() {
				a.dropped = append(a.dropped, "an end to the turn")
			}
		}
		for _, what := range a.dropped {
			warn("answer_not_carried", "the %s asked for %s, which Lifeloop cannot carry", a.hook, what)
		}
		if a.leftOpen {
			message := fmt.Sprintf("a process that the %s left behind kept its output open, so anything printed later is lost; redirect that process's stdout", a.hook)
			response.Warnings = append(response.Warnings, contract.Warning{Code: "output_left_open", Message: message})
		}
		if a.failure != nil {
			failures = append(failures, router.Classify(a.failure))
			warn(string(router.Classify(a.failure)), "the %s failed: %v%s", a.hook, a.failure, c.quote(a))
		}
	}
	notices = slices.DeleteFunc(notices, isEmpty)
	response.Notice = strings.Join(slices.Compact(notices), "\n")
	if directive.Action != "" {
		if err := response.SetDirective(directive); err != nil {
			failures = append(failures, contract.FailureInvalidRequest)
			warn(string(contract.FailureInvalidRequest), "the hooks' %s is not valid", directive.Action)
		}
	}

	// A failed response carries nothing, so it is for when nothing else was said.
	silent := len(response.ClientPayloads) == 0 && response.Notice == "" && response.Metadata == nil
	closes := c.Profile.OnFailure == profiles.OnFailureDeny && event == contract.EventToolCalling && directive.Action != contract.ActionDeny
	if len(failures) > 0 && (silent || closes) {
		// Asking again would run the other hooks again too.
		response.Status, response.FailureClass, response.RetryClass = contract.StatusFailed, failures[0], contract.RetryNever
	}
	return response
}

func isEmpty(text string) bool { return text == "" }

// quote returns what a failed hook printed, for its receipt. At an event about a
// tool that could hold the call, and so it goes to the log.
func (c *Client) quote(a answer) string {
	switch {
	case a.quote == "":
		return ""
	case !eventNamed(a.hook.Event).aboutTool():
		return fmt.Sprintf("; it printed %q", a.quote)
	case c.Log != nil:
		fmt.Fprintf(c.Log, "lifeloop: %q\n", fmt.Sprintf("the %s printed: %s", a.hook, a.quote))
	}
	return "; what it printed is left out, since it may quote the tool call"
}
