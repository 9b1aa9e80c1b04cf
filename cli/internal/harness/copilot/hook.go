// Package copilot is what Lifeloop knows of GitHub Copilot CLI.
package copilot

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/commandhook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// toolRoom is where the text for a tool's result is cut. The harness counts characters.
const toolRoom = 10_240

// Adapter returns the adapter for GitHub Copilot CLI. Under Claude Code's names for
// the hooks, nearly all of its input is in Claude Code's shape.
func Adapter() *harness.Adapter {
	frames := slices.Concat(harness.FrameOpens, harness.FrameEnds)
	return &harness.Adapter{
		ID: "copilot",
		Hooks: []harness.Hook{
			{Name: "SessionStart", Injects: true, Races: true, Serves: slices.Concat(harness.SessionStarts, harness.SessionEnds, harness.Compactions)},
			{
				Name: "UserPromptSubmit", Injects: true, Races: true, Directives: harness.Blocks,
				Serves: slices.Concat(frames, harness.Standing, harness.Pressure),
			},
			{Name: "Stop", Directives: harness.Continues, Serves: slices.Concat(harness.FrameEnds, harness.Pressure)},
			{Name: "SubagentStart", Injects: true, Serves: frames},
			{Name: "SubagentStop", Serves: harness.FrameEnds},
			// Without it, a resume whose prompt wins the race would not be seen.
			{Name: "SessionEnd", Serves: slices.Concat(harness.SessionEnds, harness.FrameEnds, harness.Standing)},
			{
				Name: "PreToolUse", Appends: true, Matches: true, FailureDenies: true, Serves: harness.ToolCalls,
				Directives: []contract.Action{contract.ActionDeny, contract.ActionAsk, contract.ActionAllow, contract.ActionRewrite},
			},
			{Name: "PostToolUse", Appends: true, Matches: true, Serves: slices.Concat(harness.ToolResults, harness.Pressure)},
			{Name: "PostToolUseFailure", Appends: true, Matches: true, Serves: slices.Concat(harness.ToolResults, harness.Pressure)},
			// PermissionRequest would not do: it also fires for calls that nobody is asked about.
			{Name: "Notification", Serves: harness.Attention},
			{Name: "PreCompact", Serves: harness.Compacting},
		},
		Decode: decode, Render: render,
		Limit: harness.ByteLimit(harness.OwnLimit), Wrapper: "system_reminder", MostContinues: 8,
		ToolNames: tools().Names(), Like: likeness,
		Read: read, History: history, Summary: summary, ReadsEvents: true,
		Root: func(_, _ string, getenv func(string) string) string { return getenv("COPILOT_PROJECT_DIR") },
	}
}

type input struct {
	commandhook.Input
	Timestamp   json.RawMessage `json:"timestamp"`
	Parent      string          `json:"parent_agent_id"`
	FirstPrompt string          `json:"initial_prompt"`
	Result      struct {
		Type string `json:"result_type"`
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`

	// SubagentStart and Notification keep some of Copilot CLI's own keys.
	OwnSessionID string `json:"sessionId"`
	AgentName    string `json:"agentName"`
}

func decode(data []byte, getenv func(string) string) (harness.Call, error) {
	var in input
	err := commandhook.Unmarshal(data, &in, "tool_result")
	in.SessionID = cmp.Or(in.SessionID, in.OwnSessionID)
	if in.Hook == "" && in.AgentName != "" {
		in.Hook = "SubagentStart"
	}
	if in.SessionID == in.AgentID { // a subagent's own hooks come under its id
		in.SessionID = cmp.Or(in.Parent, in.SessionID)
	}
	call := in.Call()
	// The variable alone could be inherited by a harness that Copilot CLI started.
	if in.Hook != "" && (getenv("COPILOT_CLI") == "" || in.Timestamp == nil || in.Transcript != "" && filepath.Base(in.Transcript) != transcriptName) {
		call.Skip = "the input is not from GitHub Copilot CLI"
		return call, nil
	}
	if err != nil {
		return harness.Call{}, err
	}
	home := harness.Place{Home: harness.Home(getenv), WorkDir: in.Cwd, Getenv: getenv}
	call.Transcript = cmp.Or(in.Transcript, filepath.Join(userDir(home), "session-state", filepath.Base(in.SessionID), transcriptName))
	call.Subagent = in.AgentID != ""
	if signal, ok := in.signal(); ok {
		call.Signals = []session.Signal{signal}
	}
	var at time.Time
	switch {
	case call.Signaled(session.ToolCalling), call.Signaled(session.ToolCalled):
		call.Limit, call.MCPServer = new(harness.ByteLimit(toolRoom)), mcpServer(string(in.ToolName))
	case call.Subagent, json.Unmarshal(in.Timestamp, &at) != nil:
	case in.Hook == "Stop", in.Hook == "SessionStart", in.Hook == "UserPromptSubmit":
		awaitLog(call, at)
	}
	return call, nil
}

func (in *input) signal() (session.Signal, bool) {
	signal, ok := in.Signal(commandhook.Usual(), toolsFor(in), "")
	switch in.Hook {
	case "SessionStart":
		signal.Prompt = in.FirstPrompt
	case "UserPromptSubmit", "Stop":
		ok = in.AgentID == "" // SubagentStart and SubagentStop tell of those
	case "Notification":
		signal.Reason, ok = contract.AttentionPermission, in.Notice == "permission_prompt"
	case "PreToolUse", "PostToolUse", "PostToolUseFailure":
		in.describe(signal.Tool)
	}
	return signal, ok
}

// render gives Copilot CLI's own form, which has no hookSpecificOutput and no notice.
func render(_ string, answer session.Answer) []byte {
	var out struct {
		Context    string           `json:"additionalContext,omitempty"`
		Decision   string           `json:"decision,omitempty"`
		Reason     string           `json:"reason,omitempty"`
		Permission contract.Action  `json:"permissionDecision,omitempty"`
		Why        string           `json:"permissionDecisionReason,omitempty"`
		Input      *json.RawMessage `json:"modifiedArgs,omitempty"`
	}
	out.Context = answer.Context
	switch directive := answer.Directive; {
	case directive == nil && answer.Context == "":
		return nil
	case directive == nil:
	case directive.Action == contract.ActionBlock, directive.Action == contract.ActionContinue:
		out.Decision, out.Reason = "block", directive.Reason
	case directive.Action == contract.ActionRewrite:
		out.Input = directive.Input
	default:
		out.Permission, out.Why, out.Input = directive.Action, directive.Reason, directive.Input
	}
	data, _ := json.Marshal(out) // the input has been validated
	return append(data, '\n')
}
