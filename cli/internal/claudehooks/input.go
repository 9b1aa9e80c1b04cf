package claudehooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const permissionPrompt = "permission_prompt"

// An input is what Claude Code would send to the hooks of one event.
type input struct {
	SessionID      string `json:"session_id"`
	Transcript     string `json:"transcript_path"`
	Cwd            string `json:"cwd"`
	PromptID       string `json:"prompt_id,omitempty"`
	PermissionMode string `json:"permission_mode,omitempty"`
	AgentID        string `json:"agent_id,omitempty"`
	AgentType      string `json:"agent_type,omitempty"`
	Event          string `json:"hook_event_name"`

	Source     string  `json:"source,omitempty"`
	Model      string  `json:"model,omitempty"`
	Reason     string  `json:"reason,omitempty"`
	Prompt     *string `json:"prompt,omitempty"`
	StopActive *bool   `json:"stop_hook_active,omitempty"`
	Reply      string  `json:"last_assistant_message,omitempty"`
	Trigger    string  `json:"trigger,omitempty"`
	Summary    string  `json:"compact_summary,omitempty"`
	Message    string  `json:"message,omitempty"`
	NoticeType string  `json:"notification_type,omitempty"`

	ToolName     string          `json:"tool_name,omitempty"`
	ToolInput    json.RawMessage `json:"tool_input,omitempty"`
	ToolResponse json.RawMessage `json:"tool_response,omitempty"`
	ToolCall     string          `json:"tool_use_id,omitempty"`
	Error        string          `json:"error,omitempty"`

	call *toolCall
	// native, if set, is the input as Claude Code itself sent it.
	native []byte
}

// inputs returns what Claude Code would send for a neutral event, in order.
func (c *Client) inputs(request *contract.CallbackRequest, facts contract.Facts) []input {
	base := input{SessionID: request.HarnessSessionID, Transcript: facts.TranscriptPath, Cwd: cmp.Or(facts.Cwd, c.Dir)}
	if frame := request.FrameContext; frame != nil {
		base.PromptID, base.PermissionMode = frame.FrameID, "default"
		if frame.FrameClass == contract.FrameSubcall {
			base.PromptID, base.AgentID = frame.ParentFrameID, frame.FrameID
		}
	}
	if c.Likeness.Shares {
		shared := harness.ReadToolInput(c.Native.Input)
		base.AgentType, _ = shared.Text("agent_type")
		base.PermissionMode, _ = shared.Text("permission_mode")
	}
	var inputs []input
	if facts.Tool != nil {
		inputs = c.toolInputs(base, request.Event, facts.Tool)
	}
	inputs = append(inputs, c.lifecycleInputs(base, request.Event, facts)...)
	for i := range inputs {
		if c.Likeness.Same && inputs[i].Event == c.Native.Hook {
			inputs[i].native = c.Native.Input
		}
	}
	return inputs
}

func (c *Client) lifecycleInputs(in input, name contract.Event, facts contract.Facts) []input {
	switch {
	case name == contract.EventSessionStarted:
		in.Event, in.Source, in.Model = sessionStart, string(cmp.Or(facts.Source, contract.SourceStartup)), c.Native.Model
	case name == contract.EventContextCompacted:
		after := in
		in.Event, in.Source, after.Event = sessionStart, "compact", postCompact
		after.Summary = facts.Message
		return []input{in, after}
	case c.Event.Inferred: // Claude Code says nothing of what it did not see
		return nil
	case name == contract.EventSessionEnded:
		in.Event, in.Reason = sessionEnd, "other"
	case name == contract.EventContextCompacting:
		in.Event, in.Trigger = preCompact, string(facts.Trigger)
	case name == contract.EventFrameOpening && in.AgentID != "":
		in.Event = subagentStart
	case name == contract.EventFrameOpening && facts.PromptOrigin != contract.OriginContinuation:
		in.Event, in.Prompt = promptSubmit, new(cmp.Or(c.Event.Prompt, facts.Prompt))
	case name == contract.EventFrameEnding && facts.Outcome == contract.OutcomeFailed:
		in.Event, in.Error = stopFailure, "unknown"
	case name == contract.EventFrameEnding && cmp.Or(facts.Outcome, contract.OutcomeCompleted) == contract.OutcomeCompleted:
		in.Event, in.StopActive, in.Reply = stop, &c.Event.StopActive, cmp.Or(c.Event.Reply, facts.Reply)
		if in.AgentID != "" {
			in.Event = subagentStop
		}
	case name == contract.EventAttentionNeeded && facts.Reason == contract.AttentionIdle:
		in.Event, in.NoticeType, in.Message = notification, "idle_prompt", cmp.Or(facts.Message, "The agent is waiting for your input")
	case name == contract.EventAttentionNeeded:
		in.Event, in.NoticeType, in.Message = notification, permissionPrompt, "The agent needs your permission"
	default:
		return nil
	}
	return []input{in}
}

func (c *Client) toolInputs(in input, name contract.Event, tool *contract.Tool) (inputs []input) {
	in.PermissionMode, in.ToolCall = cmp.Or(in.PermissionMode, "default"), tool.ID
	switch {
	case name == contract.EventToolCalling:
		in.Event = preToolUse
	case name == contract.EventAttentionNeeded:
		in.Event, in.ToolCall = permissionRequest, ""
	case name != contract.EventToolCalled:
		return nil
	case tool.Failed == nil || !*tool.Failed:
		in.Event = postToolUse
	case tool.ExitCode != nil:
		in.Event, in.Error = postToolFailure, fmt.Sprintf("Exit code %d\n%s", *tool.ExitCode, tool.Output)
	default:
		in.Event, in.Error = postToolFailure, cmp.Or(tool.Output, "The tool failed")
	}
	for i, call := range c.translate(tool) {
		in.call, in.ToolName = &call, call.name
		if i > 0 && in.ToolCall != "" {
			in.ToolCall = fmt.Sprintf("%s-%d", tool.ID, i+1)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// subject returns what the event's matchers are for, or "" if that is not told.
func (in *input) subject() string {
	if in.call != nil {
		return in.ToolName
	}
	subject, _ := harness.ReadToolInput(in.encode()).Text(eventNamed(in.Event).subject)
	return subject
}

// encode ends with a newline, as Claude Code's input does, for a shell's read.
func (in *input) encode() []byte {
	if in.native != nil {
		return append(bytes.Clone(in.native), '\n')
	}
	if in.call != nil {
		in.ToolInput = in.call.input
	}
	if in.Event == postToolUse {
		in.ToolResponse = in.call.response()
	}
	return append(marshal(in), '\n')
}

// marshal leaves & and > as they are, since a hook may search its input as text.
func marshal[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // all raw JSON here has been decoded once
	return bytes.TrimSpace(out.Bytes())
}
