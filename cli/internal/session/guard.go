package session

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// MaxReasonBytes is within every harness's cap. A longer reason is cut, since
// refusing the directive would let the call through.
const MaxReasonBytes = 8 << 10

var errNoCommand = errors.New("it has no shell command to rewrite")

// ruleOnTool judges a deny, an ask, an allow or a rewrite. Where the harness
// cannot do as asked, it is given something that grants less. A directive that is
// passed has the tool's whole new input in Input, and no Command.
func ruleOnTool(directive contract.Directive, event Event, call *Call) ruling {
	action := directive.Action
	rewrites := directive.Command != "" || directive.Input != nil
	permission := event.Reason == contract.AttentionPermission && !rewrites && (action == contract.ActionAllow || action == contract.ActionDeny)
	switch {
	case event.Name != contract.EventToolCalling && !permission:
		return ruling{why: "it does not apply at this " + string(event.Name)}
	case event.Garbled && action == contract.ActionAllow:
		return ruling{why: "the client could not be shown the whole call"}
	case directive.Command != "" && event.Tool.Kind != contract.ToolShell && action != contract.ActionAsk:
		return ruling{why: errNoCommand.Error()}
	case action == contract.ActionAllow && rewrites && !call.may(action) && call.may(contract.ActionRewrite):
		directive.Action = contract.ActionRewrite
		verdict := ruleOnTool(directive, event, call)
		verdict.why = notAllowed(action)
		return verdict
	case !call.may(action):
		return ruling{why: notAllowed(action)}
	case rewrites && !call.may(contract.ActionRewrite) && action == contract.ActionAsk:
		directive.Command, directive.Input = "", nil
		verdict := ruleOnTool(directive, event, call)
		verdict.why = notAllowed(contract.ActionRewrite)
		return verdict
	case rewrites && !call.may(contract.ActionRewrite):
		return ruling{why: notAllowed(contract.ActionRewrite)}
	}
	directive.Reason = Cut(directive.Reason, MaxReasonBytes)
	if rewrites {
		return ruleOnRewrite(directive, event, call)
	}
	switch {
	case call.carries(action):
		return ruling{passed: &directive}
	case action == contract.ActionAsk:
		return denyInstead(directive, call.cannotCarry(action), call)
	}
	return ruling{why: call.cannotCarry(action)}
}

func ruleOnRewrite(directive contract.Directive, event Event, call *Call) ruling {
	input, err := rewrittenInput(directive, event)
	approves := directive.Action == contract.ActionAllow
	directive.Command, directive.Input = "", &input
	switch {
	case err != nil:
		return denyInstead(directive, err.Error(), call)
	case !call.carries(contract.ActionRewrite):
		return denyInstead(directive, call.cannotCarry(contract.ActionRewrite), call)
	case directive.Action == contract.ActionAsk && !call.carries(contract.ActionAsk):
		return denyInstead(directive, call.cannotCarry(contract.ActionAsk), call)
	case call.Channel.RewriteApproves && !approves:
		return denyInstead(directive, call.Channel.Host+" rewrites a call only by also approving it, which takes allow", call)
	case approves && !call.Channel.RewriteApproves && !call.carries(contract.ActionAllow):
		directive.Action = contract.ActionRewrite
		return ruling{&directive, call.cannotCarry(contract.ActionAllow)}
	}
	return ruling{passed: &directive}
}

// rewrittenInput returns the harness's own input for the call that a directive asks for.
func rewrittenInput(directive contract.Directive, event Event) (json.RawMessage, error) {
	if directive.Input != nil {
		return *directive.Input, nil
	}
	var fields map[string]json.RawMessage
	var command string
	tool := event.Tool
	if tool.Kind != contract.ToolShell || json.Unmarshal(tool.Input, &fields) != nil || json.Unmarshal(fields["command"], &command) != nil {
		return nil, errNoCommand
	}
	// Changing a key that the tool does not read would let the old command run.
	if event.Typed || command != tool.Command {
		return nil, errNoCommand
	}
	fields["command"], _ = json.Marshal(directive.Command) // a string always encodes
	return json.Marshal(fields)
}

func denyInstead(directive contract.Directive, why string, call *Call) ruling {
	if !call.carries(contract.ActionDeny) {
		return ruling{why: why}
	}
	reason := fmt.Sprintf("The hook %s would not let this call run as it is, and %s.", call.Profile.ID, why)
	if directive.Reason != "" {
		reason = directive.Reason + "\n" + reason
	}
	return ruling{&contract.Directive{Action: contract.ActionDeny, Reason: reason}, why}
}

// failClosed denies a tool call whose guard gave no answer that could be used,
// if the profile chose that.
func (d *Draft) failClosed(x *exchange) {
	call := &d.plan.call
	if x.event.Name != contract.EventToolCalling || call.Profile.OnFailure != profiles.OnFailureDeny || !call.carries(contract.ActionDeny) {
		return
	}
	var cause string
	switch {
	case x.placed.Status == contract.StatusFailed && (x.response == nil || x.response.Status == contract.StatusFailed):
		cause = string(*x.placed.FailureClass)
	case x.directive != nil && x.directive.Code == DirectiveRefused && !x.onlyAllowed(call):
		cause = x.directive.Message
		x.placed.Degrade(*x.directive)
	default:
		return
	}
	d.directive, x.directive = FailClosed(call.Profile.ID, cause), new(FailedClosed())
}

// onlyAllowed reports whether the client, within its rights, just approved the
// call. A harness that cannot carry that is no fault of the guard's.
func (x *exchange) onlyAllowed(call *Call) bool {
	directive, _ := x.response.Directive() // an invalid one approves nothing
	plain := directive != nil && directive.Command == "" && directive.Input == nil
	return plain && directive.Action == contract.ActionAllow && call.may(contract.ActionAllow)
}

// FailClosed returns the denial for a guard that could not judge a call.
func FailClosed(profileID, cause string) *contract.Directive {
	reason := fmt.Sprintf("The Lifeloop profile %[1]s could not check this call (%[2]s), and its on_failure is deny. "+
		"The user can see why with `lifeloop doctor`, and switch it off by starting the agent with %[3]s=%[1]s.",
		profileID, Cut(screen.Line(cause), maxNoticeBytes), envvar.Disable)
	return &contract.Directive{Action: contract.ActionDeny, Reason: reason}
}

// FailedClosed returns the warning for the receipt of that denial.
func FailedClosed() contract.Warning {
	return contract.Warning{Code: "failed_closed", Message: "the call was denied, as the profile's on_failure asks"}
}
