// Package claude is what Lifeloop knows of Claude Code.
package claude

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/commandhook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Adapter returns the adapter for Claude Code.
func Adapter() *harness.Adapter {
	frames := slices.Concat(harness.FrameOpens, harness.FrameEnds)
	return &harness.Adapter{
		ID: "claude",
		Hooks: []harness.Hook{
			{
				Name: "SessionStart", Injects: true, Notifies: true,
				Serves: slices.Concat(harness.SessionStarts, harness.SessionEnds, harness.Compactions, harness.Pressure),
			},
			{
				Name: "UserPromptSubmit", Injects: true, Notifies: true, Directives: harness.Blocks,
				Serves: slices.Concat(frames, harness.Pressure), Improves: harness.Standing,
			},
			{Name: "Stop", Notifies: true, Directives: harness.Continues, Serves: harness.FrameEnds, Improves: harness.Pressure},
			{Name: "StopFailure", Serves: harness.FrameEnds},
			{Name: "SubagentStart", Injects: true, Serves: frames},
			{Name: "SubagentStop", Serves: harness.FrameEnds, Summarizes: true},
			{Name: "SessionEnd", MaxTimeout: time.Minute, Serves: slices.Concat(harness.SessionEnds, harness.FrameEnds)},
			{
				Name: "PreToolUse", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolCalls,
				Directives: []contract.Action{contract.ActionDeny, contract.ActionAsk, contract.ActionAllow, contract.ActionRewrite},
			},
			{Name: "PostToolUse", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolResults, Improves: harness.Pressure},
			{Name: "PostToolUseFailure", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolResults, Improves: harness.Pressure},
			{Name: "PermissionRequest", Serves: harness.Attention, Directives: []contract.Action{contract.ActionAllow, contract.ActionDeny}},
			{Name: "Notification", Serves: harness.Attention},
			// What these two print is shown to the model. SessionStart reports a compaction's end.
			{Name: "PreCompact", Serves: harness.Compacting},
			{Name: "PostCompact"},
		},
		Decode:  decode,
		Render:  harness.RenderHookOutput,
		Limit:   session.Limit{Max: 10_000, Unit: "UTF-16 code units", Measure: countUTF16},
		Wrapper: "system-reminder", ToolNames: ToolNames(), Like: likeness,
		Read:    read,
		History: history,
		Root:    root,
	}
}

type input struct {
	commandhook.Input
	PromptID  string `json:"prompt_id"`
	AgentType string `json:"agent_type"`
	Context   struct {
		Window uint64 `json:"context_window_size"`
	} `json:"context_window"`
	harness.SenderMarks
}

func decode(data []byte, getenv func(string) string) (harness.Call, error) {
	var in input
	err := commandhook.Unmarshal(data, &in)
	call := in.Call()
	if call.Skip = in.Foreign("Claude Code", false, in.SessionID, getenv); call.Skip != "" {
		return call, nil
	}
	if err != nil {
		return harness.Call{}, err
	}
	call.Signals = in.signals()
	if in.Context.Window > 0 && in.AgentID == "" {
		call.Usage = &session.Usage{Model: in.Model, Window: in.Context.Window}
	}
	switch in.Hook {
	case "PostToolUse", "PostToolUseFailure":
		call.ToolCall, call.Subagent = string(in.ToolCall), in.AgentID != ""
	case "Stop":
		call.Reply = in.Reply
	case "SessionStart":
		call.Subagent = in.AgentID != ""
	case "SubagentStop":
		if in.AgentType == "" {
			call.Summary = summaryIn(in.Reply)
		}
	case "SubagentStart":
		// The input names the parent's transcript, but the answer lands in the subagent's.
		call.Transcript = filepath.Join(strings.TrimSuffix(in.Transcript, ".jsonl"), "subagents", filepath.Base("agent-"+in.AgentID+".jsonl"))
	}
	return call, nil
}

func (in *input) signals() []session.Signal {
	signal, ok := in.Signal(commandhook.Usual(), tools(), in.PromptID)
	switch {
	// A compaction's summariser stops too, with no type.
	case !ok, in.Hook == "SubagentStop" && in.AgentType == "":
		return nil
	case signal.Tool != nil:
		in.finishTool(&signal)
	case strings.HasPrefix(signal.Prompt, "<task-notification>"):
		signal.Origin = contract.OriginHarness
	}
	return []session.Signal{signal}
}

func countUTF16(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
