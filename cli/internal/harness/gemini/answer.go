package gemini

import (
	"bytes"
	"encoding/json"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/geminikin"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func render(hook string, answer session.Answer) []byte {
	if hook == "BeforeTool" && answer.Directive != nil {
		return harness.InASCII(renderRuling(answer))
	}
	return geminikin.Render(hook, answer)
}

// A ruling is the answer that denies or rewrites a tool call.
type ruling struct {
	Decision contract.Action `json:"decision,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	Notice   string          `json:"systemMessage,omitempty"`
	Specific struct {
		// Input takes the place of the whole input, though Gemini CLI's manual says
		// that the two are merged.
		Input *json.RawMessage `json:"tool_input"`
	} `json:"hookSpecificOutput,omitzero"`
}

func renderRuling(answer session.Answer) []byte {
	output := ruling{Notice: answer.Notice}
	if directive := answer.Directive; directive.Action == contract.ActionRewrite {
		output.Specific.Input = directive.Input
	} else {
		output.Decision, output.Reason = contract.ActionDeny, directive.Reason
	}
	var out bytes.Buffer
	_ = json.NewEncoder(&out).Encode(output) // the input has been validated
	return out.Bytes()
}
