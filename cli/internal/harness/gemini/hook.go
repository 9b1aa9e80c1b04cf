// Package gemini is what Lifeloop knows of Gemini CLI.
package gemini

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Adapter returns the adapter for Gemini CLI.
func Adapter() *harness.Adapter {
	return &harness.Adapter{
		ID: "gemini",
		Hooks: []harness.Hook{
			// Text injected here is lost after /clear, and on a resume it is dropped
			// together with the user's first prompt.
			{
				Name: "SessionStart", Notifies: true,
				Serves: slices.Concat(harness.SessionStarts, harness.SessionEnds, harness.Compactions),
			},
			{
				Name: "BeforeAgent", Injects: true, Notifies: true, Directives: harness.Blocks,
				Serves: slices.Concat(harness.SessionStarts, harness.FrameOpens, harness.FrameEnds, harness.Compactions, harness.Pressure),
			},
			{Name: "AfterAgent", Notifies: true, Directives: harness.Continues, Serves: slices.Concat(harness.FrameEnds, harness.Pressure)},
			{Name: "SessionEnd", Serves: slices.Concat(harness.SessionEnds, harness.FrameEnds)},
			// It follows a tool that failed, too. A subagent's input looks like the main
			// thread's and names its transcript, so the figure is always the main thread's.
			{Name: "AfterTool", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolResults, Improves: harness.Pressure},
			// Its allow approves nothing. Its ask hangs a headless run, which no input
			// tells from any other, and turns a policy's denial into a prompt.
			{
				Name: "BeforeTool", Notifies: true, Matches: true, Serves: harness.ToolCalls,
				Directives: []contract.Action{contract.ActionDeny, contract.ActionRewrite},
			},
			{Name: "Notification", Serves: harness.Attention},
			{Name: "PreCompress", Serves: harness.Compacting},
		},
		Decode: decode,
		Render: render,
		Limit:  harness.ByteLimit(harness.OwnLimit),
		// Its hundredth continuation ends with no request.
		MostContinues: 99,
		ToolNames:     toolNames(), Like: likeness,
		Read:        read,
		Summary:     summary,
		History:     history,
		ReadsEvents: true,
		Root:        root,
	}
}

// root is the hook's working folder if the entry can have come from there, since
// Gemini CLI reads project settings from no other.
func root(workDir, profile string, _ func(string) string) string {
	if _, err := os.Stat(projectSettings(workDir)); err != nil || filepath.IsAbs(profile) {
		return ""
	}
	return workDir
}

type input struct {
	Hook       string `json:"hook_event_name"`
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Source     string `json:"source"`
	Prompt     string `json:"prompt"`
	Reply      string `json:"prompt_response"`
	StopActive bool   `json:"stop_hook_active"`

	ToolName  string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	Result    result          `json:"tool_response"`
	MCP       struct {
		Server string `json:"server_name"`
	} `json:"mcp_context"`

	Notification string       `json:"notification_type"`
	Message      string       `json:"message"`
	Details      confirmation `json:"details"`
	Trigger      string       `json:"trigger"`

	harness.SenderMarks
}

// noReply stands for the reply of a turn that was cancelled before it had one.
const noReply = "[no response text]"

func decode(data []byte, getenv func(string) string) (harness.Call, error) {
	var in input
	err := harness.Unmarshal(data, &in, "tool_name", "tool_response", "mcp_context", "notification_type", "message", "details", "trigger")
	if skip := in.Foreign("Gemini CLI", true, in.SessionID, getenv); skip != "" {
		return harness.Call{Hook: in.Hook, SessionID: in.SessionID, Cwd: in.Cwd, Skip: skip}, nil
	}
	if err != nil {
		return harness.Call{}, err
	}
	// At a resume it names a new stub, and the later hooks name the real file.
	if in.Source == "resume" {
		in.Transcript = ""
	}
	call := harness.Call{Hook: in.Hook, SessionID: in.SessionID, Cwd: in.Cwd, Transcript: in.Transcript, Reply: in.Reply, Signals: in.signals()}
	call.MCPServer = in.MCP.Server
	if in.Hook == "AfterTool" {
		call.Limit = in.room()
	}
	return call, nil
}

func (in *input) signals() []session.Signal {
	var signal session.Signal
	switch {
	case in.Hook == "SessionStart":
		signal = session.Signal{Kind: session.Start, Source: contract.Source(in.Source)}
	case in.Hook == "BeforeAgent":
		signal = session.Signal{Kind: session.Open, Prompt: typed(in.Prompt)}
	case in.Hook == "AfterAgent" && in.Reply == noReply:
		signal = session.Signal{Kind: session.Close, StopActive: in.StopActive, Outcome: contract.OutcomeInterrupted}
	case in.Hook == "AfterAgent":
		signal = session.Signal{Kind: session.Close, StopActive: in.StopActive, Reply: in.Reply}
	case in.Hook == "BeforeTool":
		signal = in.toolSignal(session.ToolCalling)
	case in.Hook == "AfterTool" && in.ToolName != "":
		signal = in.toolSignal(session.ToolCalled)
	case in.Hook == "Notification" && in.Notification == "ToolPermission":
		signal = session.Signal{Kind: session.Attention, Reason: contract.AttentionPermission, Message: in.Message, Tool: in.Details.tool()}
	case in.Hook == "PreCompress":
		return in.compacting()
	case in.Hook == "SessionEnd":
		signal = session.Signal{Kind: session.End}
	default:
		return nil
	}
	return []session.Signal{signal}
}

// typed takes off the context that a headless run puts before the first prompt,
// when another tool's SessionStart hook gave some.
func typed(prompt string) string {
	if strings.HasPrefix(prompt, "<hook_context>") {
		if _, rest, ok := strings.Cut(prompt, "</hook_context>\n\n"); ok {
			return rest
		}
	}
	return prompt
}
