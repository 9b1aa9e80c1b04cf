// Package codex is what Lifeloop knows of the Codex CLI.
package codex

import (
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/commandhook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Adapter returns the adapter for Codex.
func Adapter() *harness.Adapter {
	return &harness.Adapter{
		ID: "codex",
		Hooks: []harness.Hook{
			{
				Name: "SessionStart", Injects: true, Notifies: true,
				Serves: slices.Concat(harness.SessionStarts, harness.SessionEnds, harness.Compactions),
			},
			// Older versions send no SessionStart after a compaction, so the next prompt delivers it.
			{
				Name: "UserPromptSubmit", Injects: true, Notifies: true, Directives: harness.Blocks,
				Serves:   slices.Concat(harness.FrameOpens, harness.FrameEnds, harness.Compactions, harness.Pressure),
				Improves: harness.Standing,
			},
			// Without it, a resume could take standing context that was compacted away to be in the history.
			{Name: "PostCompact", Serves: slices.Concat(harness.SessionStarts, harness.Compactions, harness.Pressure)},
			{Name: "Stop", Notifies: true, Directives: harness.Continues, Serves: slices.Concat(harness.FrameEnds, harness.Pressure)},
			{Name: "Interrupt", MaxTimeout: 3 * time.Second, Serves: harness.FrameEnds},
			{Name: "SubagentStop", Serves: harness.FrameEnds},
			{Name: "SessionEnd", MaxTimeout: 3 * time.Second, Serves: slices.Concat(harness.SessionEnds, harness.FrameEnds)},
			{Name: "PreCompact", Notifies: true, Serves: harness.Compacting},
			{Name: "SubagentStart", Injects: true, Improves: slices.Concat(harness.FrameOpens, harness.FrameEnds)},
			// Here Codex takes "ask", and "allow" with no new input, for a failure of the hook.
			{
				Name: "PreToolUse", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolCalls,
				Directives: []contract.Action{contract.ActionDeny, contract.ActionRewrite},
			},
			// It fires for a command that failed, but for no other tool that did.
			{Name: "PostToolUse", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolResults, Improves: harness.Pressure},
			{
				Name: "PermissionRequest", Notifies: true, Matches: true, Serves: harness.Attention,
				Directives: []contract.Action{contract.ActionDeny, contract.ActionAllow},
			},
		},
		Decode:  decode,
		Render:  render,
		Limit:   harness.ByteLimit(10_000),
		Read:    read,
		Summary: summary,
		History: history,
		Root:    root,

		ToolNames: tools().Names(), Like: likeness,
	}
}

type input struct {
	commandhook.Input
	TurnID string `json:"turn_id"`
	harness.SenderMarks
}

func decode(data []byte, getenv func(string) string) (harness.Call, error) {
	var in input
	err := commandhook.Unmarshal(data, &in)
	call := in.Call()
	if call.Skip = in.Foreign("Codex", false, in.SessionID, getenv); call.Skip != "" {
		return call, nil
	}
	if err != nil {
		return harness.Call{}, err
	}
	call.Reply, call.Signals, call.Subagent = in.Reply, in.signals(), in.inSubagent()
	call.Roams = in.Hook == "PreToolUse" || in.Hook == "PostToolUse"
	return call, nil
}

// inSubagent also knows the thread of /review. Its hooks have the session's id
// and no agent id, but name a rollout of its own.
func (in *input) inSubagent() bool {
	thread := threadOf(in.Transcript)
	return in.AgentID != "" || thread != "" && len(in.SessionID) == uuidLength && thread != in.SessionID
}

// promptFollows reports whether a subagent will fire UserPromptSubmit, which
// tells its task. Only those of the first multi-agent tools do.
func promptFollows(rollout string) (follows bool) {
	// Where the rollout does not say, the frame opens at once.
	_ = harness.WithTranscript(rollout, func(t harness.Transcript) error {
		_, err := walkBranch(t, func(e entry) bool {
			follows = e.kind == "turn_context" && e.Has(`"multi_agent_version":"v1"`)
			return e.kind != "turn_context"
		})
		return err
	})
	return follows
}

func (in *input) signals() []session.Signal {
	subcall := in.inSubagent()
	var signal session.Signal
	switch {
	case in.Hook == "PreToolUse":
		signal = in.toolSignal(session.ToolCalling)
	case in.Hook == "PostToolUse":
		signal = in.toolSignal(session.ToolCalled)
	case in.Hook == "PermissionRequest":
		signal = in.toolSignal(session.Attention)
	case subcall && in.AgentID == "":
		// A review is no frame: no hook ends it, and it can come before the session's start.
		return nil
	case in.Hook == "UserPromptSubmit":
		signal = session.Signal{Kind: session.Open, ID: in.TurnID, Subcall: subcall, Prompt: in.Prompt}
	case in.Hook == "SubagentStart" && !promptFollows(in.Transcript):
		signal = session.Signal{Kind: session.Open, ID: in.TurnID, Subcall: true}
	case in.Hook == "Stop", in.Hook == "SubagentStop":
		signal = session.Signal{Kind: session.Close, ID: in.TurnID, Subcall: subcall, Reply: in.Reply, StopActive: in.StopActive}
	case in.Hook == "Interrupt":
		signal = session.Signal{Kind: session.Close, ID: in.TurnID, Subcall: subcall, Echo: true, Outcome: contract.OutcomeInterrupted}
	case subcall: // it shares the session's id, but not its context
		return nil
	case in.Hook == "PostCompact":
		signal = session.Signal{Kind: session.Compacted}
	case in.Hook == "PreCompact", in.Hook == "SessionStart", in.Hook == "SessionEnd":
		signal, _ = in.Signal(commandhook.Usual(), nil, in.TurnID)
		signal.Echo = signal.Kind == session.Compacted
	default:
		return nil
	}
	return []session.Signal{signal}
}
