package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

type hookOutput struct {
	Specific hookSpecificOutput `json:"hookSpecificOutput,omitzero"`
	Notice   string             `json:"systemMessage,omitempty"`
	Decision string             `json:"decision,omitempty"`
	Reason   string             `json:"reason,omitempty"`
}

type hookSpecificOutput struct {
	Hook    string `json:"hookEventName"`
	Context string `json:"additionalContext,omitempty"`

	Permission contract.Action  `json:"permissionDecision,omitempty"`
	Reason     string           `json:"permissionDecisionReason,omitempty"`
	Input      *json.RawMessage `json:"updatedInput,omitempty"`
	// Decision answers a permission prompt.
	Decision promptDecision `json:"decision,omitzero"`
}

type promptDecision struct {
	Behavior contract.Action `json:"behavior"`
	Message  string          `json:"message,omitempty"`
}

// RenderHookOutput renders the answer format that several harnesses share. In
// it "block" refuses a prompt at a frame's opening, and refuses the stop at a
// frame's end. An empty answer prints nothing, since even {} can reach a model.
func RenderHookOutput(hook string, answer session.Answer) []byte {
	if answer.Empty() {
		return nil
	}
	output := hookOutput{Notice: answer.Notice, Specific: hookSpecificOutput{Context: answer.Context}}
	if answer.Directive != nil {
		output.direct(hook, answer.Directive)
	}
	if output.Specific != (hookSpecificOutput{}) {
		output.Specific.Hook = hook
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(output) // the input has been validated
	return out.Bytes()
}

func (o *hookOutput) direct(hook string, directive *contract.Directive) {
	switch action := directive.Action; {
	case action == contract.ActionBlock, action == contract.ActionContinue:
		o.Decision, o.Reason = "block", directive.Reason
	case hook == "PermissionRequest" && action == contract.ActionDeny:
		o.Specific.Decision = promptDecision{action, directive.Reason}
	case hook == "PermissionRequest":
		o.Specific.Decision = promptDecision{Behavior: action}
	case action == contract.ActionRewrite:
		o.Specific.Input = directive.Input
	default:
		o.Specific.Permission, o.Specific.Reason, o.Specific.Input = action, directive.Reason, directive.Input
	}
}

// InASCII escapes all else in JSON, for a harness that decodes output chunk by
// chunk and breaks a character that spans two, or a shell that uses a code page.
func InASCII(output []byte) []byte {
	ascii := make([]byte, 0, len(output))
	for _, r := range string(output) {
		if r < utf8.RuneSelf {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii
}
