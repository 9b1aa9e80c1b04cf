// Package qwen is what Lifeloop knows of Qwen Code.
package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/commandhook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/geminikin"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Adapter returns the adapter for Qwen Code.
func Adapter() *harness.Adapter {
	frames := slices.Concat(harness.FrameOpens, harness.FrameEnds)
	return &harness.Adapter{
		ID: "qwen",
		Hooks: []harness.Hook{
			// Its text ends the system message, in place of the last start's. Frames need
			// it since a resume may use a turn's id again.
			{Name: "SessionStart", Injects: true, Serves: slices.Concat(harness.Standing, harness.SessionEnds, frames, harness.Pressure)},
			// It also follows each round of tools, which gives pressure inside a turn.
			{Name: "UserPromptSubmit", Injects: true, Directives: harness.Blocks, Serves: slices.Concat(frames, harness.Pressure, harness.Standing)},
			{Name: "Stop", Notifies: true, Directives: harness.Continues, Serves: slices.Concat(harness.FrameEnds, harness.Pressure)},
			{Name: "StopFailure", Serves: harness.FrameEnds},
			{Name: "SubagentStart", Serves: frames},
			{Name: "SubagentStop", Serves: harness.FrameEnds},
			{Name: "SessionEnd", Serves: slices.Concat(harness.SessionEnds, harness.FrameEnds)},
			// It runs after the permission prompt, and its context and new input are ignored.
			{Name: "PreToolUse", Matches: true, Serves: harness.ToolCalls, Directives: []contract.Action{contract.ActionDeny, contract.ActionAsk}},
			{Name: "PostToolUse", Appends: true, Matches: true, Serves: harness.ToolResults},
			{Name: "PostToolUseFailure", Appends: true, Matches: true, Serves: harness.ToolResults},
			{Name: "PermissionRequest", Serves: harness.Attention, Directives: []contract.Action{contract.ActionAllow, contract.ActionDeny}},
			{Name: "Notification", Serves: harness.Attention},
			{Name: "PreCompact", Serves: harness.Compacting},
			{Name: "PostCompact", Summarizes: true},
		},
		Decode: decode, Render: geminikin.Render, Limit: harness.ByteLimit(harness.OwnLimit),
		MostContinues: 7, // it overrides the eighth
		ToolNames:     tools().Names(), Like: likeness,
		Read: read, History: history, Root: root,
	}
}

// root is the hook's working folder if the entry can have come from there.
func root(workDir, profile string, _ func(string) string) string {
	if _, err := os.Stat(projectSettings(workDir)); err != nil || filepath.IsAbs(profile) {
		return ""
	}
	return workDir
}

type input struct {
	commandhook.Input
	Turn      string           `json:"prompt_id"`
	Submitted string           `json:"submitted_prompt"`
	Timestamp commandhook.Text `json:"timestamp"`
	Summary   commandhook.Text `json:"compact_summary"`
	Mode      commandhook.Text `json:"permission_mode"`
}

func decode(data []byte, getenv func(string) string) (harness.Call, error) {
	var in input
	err := commandhook.Unmarshal(data, &in)
	call := in.Call()
	call.Subagent = in.AgentID != ""
	// Claude Code's shape has no time, and Gemini CLI's no mode.
	if in.Hook != "" && (in.Timestamp == "" || in.Mode == "") {
		call.Skip = "the input is not from Qwen Code, which gives both timestamp and permission_mode"
		return call, nil
	}
	if err != nil {
		return harness.Call{}, err
	}
	if !call.Subagent {
		call.Summary = string(in.Summary)
	}
	if in.Source == "branch" {
		in.Source = string(contract.SourceFork)
	}
	signal, ok := in.Signal(commandhook.Usual(), tools(), in.Turn)
	switch {
	case signal.Kind == session.Open && !signal.Subcall:
		// After tools there is no prompt. A stop hook's reason is not submitted, and
		// neither are some of the user's own prompts.
		signal.Prompt, signal.Echo = cmp.Or(in.Submitted, in.Prompt), in.Submitted == ""
		ok = signal.Prompt != ""
	case signal.Kind == session.ToolCalled:
		describeResult(signal.Tool, in.Response)
		call.Limit = resultRoom(in.Cwd, getenv)
	}
	if ok {
		call.Signals = []session.Signal{signal}
	}
	return call, nil
}
