package claudehooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// An answer is what one hook said, in Lifeloop's terms.
type answer struct {
	hook hook
	// contexts are for the model, and notices for the user.
	contexts, notices []string
	action            contract.Action
	reason            string
	updated           json.RawMessage
	// halts is set by "continue": false, and haltReason goes with it.
	halts      bool
	haltReason string
	// dropped names what it asked for that Lifeloop cannot carry.
	dropped []string
	// leftOpen is as in its ending.
	leftOpen bool

	// failure holds nothing that the hook printed, which is in quote.
	failure error
	quote   string
}

// output is a hook's JSON answer.
type output struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Notice     string `json:"systemMessage"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	Specific   *struct {
		Event      string                     `json:"hookEventName"`
		Context    string                     `json:"additionalContext"`
		Permission string                     `json:"permissionDecision"`
		Reason     string                     `json:"permissionDecisionReason"`
		Input      map[string]json.RawMessage `json:"updatedInput"`
		ToolOutput json.RawMessage            `json:"updatedToolOutput"`
		MCPOutput  json.RawMessage            `json:"updatedMCPToolOutput"`
		Decision   struct {
			Behavior string          `json:"behavior"`
			Message  string          `json:"message"`
			Input    json.RawMessage `json:"updatedInput"`
		} `json:"decision"`
	} `json:"hookSpecificOutput"`
}

const (
	blockingExit = 2
	quoteBytes   = 400
)

// readAnswer reads a hook's end as Claude Code does. JSON counts whatever the
// exit code, and cannot undo an exit 2.
func readAnswer(h hook, end ending) answer {
	a := answer{hook: h, leftOpen: end.leftOpen}
	stdout, stderr := strings.TrimSpace(end.stdout), strings.TrimSpace(end.stderr)
	out, invalid := parseOutput(h.Event, stdout)
	if out != nil && end.err == nil {
		a.take(out)
	}
	switch {
	case end.err != nil:
		a.failure, a.quote = end.err, stderr
	case end.code == blockingExit:
		if !a.blockedBy(out) {
			a.block(stderr)
		}
	case end.garbled != nil:
		a.failure = &router.Error{Class: contract.FailureInvalidRequest, Err: fmt.Errorf("its output is not text in one encoding: %w", end.garbled)}
	case invalid != nil:
		a.failure, a.quote = &router.Error{Class: contract.FailureInvalidRequest, Err: invalid}, stdout
	case out != nil:
	case end.code != 0:
		a.failure, a.quote = fmt.Errorf("exit status %d", end.code), stderr
	case h.Event == sessionStart || h.Event == promptSubmit:
		a.contexts = append(a.contexts, stdout)
	}
	a.quote = a.quote[max(0, len(a.quote)-quoteBytes):]
	if a.failure != nil && h.FailsClosed && h.Event != stop && len(eventNamed(h.Event).directives) > 0 {
		a.action = eventNamed(h.Event).directives[0]
		a.reason = strings.TrimSpace(fmt.Sprintf("The %s failed (%v), and its onFailure is block.\n%s", h, a.failure, strings.ToValidUTF8(a.quote, "")))
	}
	return a
}

// blockedBy reports whether a hook's JSON has already done what its exit 2 would.
func (a *answer) blockedBy(out *output) bool {
	if directives := eventNamed(a.hook.Event).directives; len(directives) > 0 {
		return a.action == directives[0]
	}
	return out != nil && out.Decision == "block"
}

// parseOutput returns nil for plain text.
func parseOutput(event, stdout string) (*output, error) {
	if !strings.HasPrefix(stdout, "{") || !strings.HasSuffix(stdout, "}") {
		return nil, nil
	}
	var out output
	err := json.Unmarshal([]byte(stdout), &out)
	mismatch, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case wrongType:
		return nil, fmt.Errorf("`%s` in its answer has the wrong type", mismatch.Field)
	case err != nil && isJSONLines(stdout):
		return nil, nil
	case err != nil:
		return nil, errors.New("its answer looks like JSON, but is not valid")
	case !slices.Contains([]string{"", "approve", "block"}, out.Decision):
		return nil, errors.New("`decision` in its answer must be approve or block")
	case out.Specific == nil:
	case out.Specific.Event != event:
		return nil, fmt.Errorf("`hookSpecificOutput.hookEventName` in its answer must be %s", event)
	case !slices.Contains([]string{"", "allow", "deny", "ask", "defer"}, out.Specific.Permission):
		return nil, errors.New("`permissionDecision` in its answer must be allow, deny, ask or defer")
	}
	return &out, nil
}

// isJSONLines reports whether a text is a log of documents, none of them an answer.
func isJSONLines(text string) bool {
	for line := range bytes.Lines([]byte(text)) {
		var out output
		if len(bytes.TrimSpace(line)) > 0 && (json.Unmarshal(line, &out) != nil || out != output{}) {
			return false
		}
	}
	return true
}

func (a *answer) take(out *output) {
	event := a.hook.Event
	a.notices = append(a.notices, out.Notice)
	a.halts, a.haltReason = out.Continue != nil && !*out.Continue, out.StopReason
	switch {
	case out.Decision == "block":
		a.block(out.Reason)
	case out.Decision == "approve" && event == preToolUse:
		a.action = contract.ActionAllow
	}
	specific := out.Specific
	if specific == nil {
		return
	}
	switch event {
	case stop, subagentStop:
		if specific.Context != "" {
			a.block(strings.TrimSpace(a.reason + "\n" + specific.Context))
		}
		return
	case permissionRequest:
		switch decision := specific.Decision; {
		case decision.Behavior == "deny":
			a.action, a.reason = contract.ActionDeny, decision.Message
		case decision.Behavior == "allow" && decision.Input != nil:
			a.dropped = append(a.dropped, "an approval with updatedInput")
		case decision.Behavior == "allow":
			a.action = contract.ActionAllow
		}
		return
	case preToolUse:
		if specific.Permission != "" {
			// Nothing could take a deferred call up again, so it goes to the user.
			a.action = contract.Action(strings.Replace(specific.Permission, "defer", "ask", 1))
			a.reason = cmp.Or(specific.Reason, out.Reason)
		}
		if specific.Input != nil {
			a.updated = marshal(specific.Input)
		}
	}
	a.contexts = append(a.contexts, specific.Context)
	if specific.ToolOutput != nil || specific.MCPOutput != nil {
		a.dropped = append(a.dropped, "a change to the tool's output")
	}
}

// block takes an exit 2 or a "block", whose meaning depends on the event.
func (a *answer) block(reason string) {
	switch event := eventNamed(a.hook.Event); {
	case event.name == permissionRequest: // only its decision counts
	case len(event.directives) > 0:
		a.action, a.reason = event.directives[0], reason
	case event.name == postToolUse || event.name == postToolFailure:
		a.contexts = append(a.contexts, reason)
	case event.name == subagentStop || event.name == preCompact:
		a.dropped = append(a.dropped, "a block")
	default:
		a.notices = append(a.notices, reason)
	}
}
