// Package pi is what Lifeloop knows of pi.
package pi

import (
	"encoding/json"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/bridge"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Adapter returns the adapter for pi, which sets no time limit on an extension.
// The bridge's deadline is the only one.
func Adapter() *harness.Adapter {
	compactions := slices.Concat(harness.Standing, harness.Pressure)
	opens := slices.Concat(compactions, harness.FrameOpens, harness.FrameEnds)
	return &harness.Adapter{
		ID: "pi",
		Hooks: []harness.Hook{
			{Name: "session_start", Injects: true, Notifies: true, Serves: slices.Concat(compactions, harness.SessionEnds)},
			{Name: "input", Injects: true, Notifies: true, Serves: opens, Directives: harness.Blocks},
			{Name: "before_agent_start", Injects: true, Notifies: true, Serves: opens},
			{
				Name: "tool_call", Notifies: true, Matches: true, Serves: harness.ToolCalls,
				Directives: []contract.Action{contract.ActionDeny, contract.ActionRewrite},
			},
			{Name: "tool_result", Appends: true, Notifies: true, Matches: true, Serves: harness.ToolResults},
			{Name: "turn_end", Injects: true, Notifies: true, Serves: harness.Pressure},
			{Name: "session_before_compact", Notifies: true, Serves: harness.Compacting},
			// Text sent from this hook can loop, so it goes with the next request.
			{Name: "session_compact", Notifies: true, Serves: compactions},
			{Name: "context", Injects: true, Notifies: true, Serves: compactions},
			{Name: "agent_before_settle", Notifies: true, Serves: harness.FrameEnds, Directives: harness.Continues},
			{Name: "agent_settled", Notifies: true, Serves: slices.Concat(harness.FrameEnds, harness.Pressure, harness.Attention)},
			{Name: "session_shutdown", Serves: slices.Concat(harness.SessionEnds, harness.FrameEnds)},
		},
		Decode:    decode,
		Render:    bridge.RenderAnswer,
		Limit:     harness.ByteLimit(harness.OwnLimit),
		Bridged:   true,
		ToolNames: toolNames(),
		Like:      likeness,
	}
}

type input struct {
	bridge.Input

	Usage *usage `json:"usage"`
	// Held has the fingerprints of the standing context that the model would be given now.
	Held []string `json:"held"`
	// Begun marks a session that has had a turn.
	Begun bool `json:"begun"`
	// Reason is why a session or a compaction starts.
	Reason string `json:"reason"`
	// Synthetic marks a prompt that an extension sent.
	Synthetic bool   `json:"synthetic"`
	Outcome   string `json:"outcome"`
	// Continued marks a run that was about to end once before.
	Continued bool `json:"continued"`
	// Nested marks a call that a script made, whose result the model is not given.
	Nested bool `json:"nested"`
}

func decode(data []byte, getenv func(string) string) (harness.Call, error) {
	var in input
	if err := json.Unmarshal(data, &in); err != nil {
		return harness.Call{}, err
	}
	call, err := in.Call(in.Usage.figure(), in.signals(getenv)...)
	if in.Held != nil {
		call.History = func(visit func(session.Item) bool) error {
			visit(session.Item{Fingerprints: in.Held})
			return nil
		}
	}
	if in.Nested {
		call.Limit = new(harness.ByteLimit(0))
	}
	return call, err
}

func (in *input) signals(getenv func(string) string) []session.Signal {
	switch in.Hook {
	case "session_start":
		return []session.Signal{{Kind: session.Start, Source: in.source()}}
	case "input", "before_agent_start":
		open := session.Signal{Kind: session.Open, Prompt: in.Prompt, Source: in.source()}
		if in.Synthetic {
			open.Origin = contract.OriginHarness
		}
		return []session.Signal{open}
	case "tool_call":
		return []session.Signal{in.toolSignal(session.ToolCalling, getenv)}
	case "tool_result":
		return []session.Signal{in.toolSignal(session.ToolCalled, getenv)}
	case "session_before_compact":
		if in.Reason == "manual" {
			return []session.Signal{{Kind: session.Compacting, Trigger: contract.TriggerManual}}
		}
		return []session.Signal{{Kind: session.Compacting, Trigger: contract.TriggerAuto}}
	case "session_compact":
		return []session.Signal{{Kind: session.Compacted}}
	case "agent_before_settle":
		return []session.Signal{{Kind: session.Close, Reply: in.Reply, StopActive: in.Continued}}
	case "agent_settled":
		// The bridge reports a run that failed or was stopped only here.
		outcome := map[string]contract.Outcome{"error": contract.OutcomeFailed, "aborted": contract.OutcomeInterrupted}[in.Outcome]
		return []session.Signal{
			{Kind: session.Close, Echo: true, Reply: in.Reply, Outcome: outcome},
			{Kind: session.Attention, Reason: contract.AttentionIdle},
		}
	case "session_shutdown":
		return []session.Signal{{Kind: session.End}}
	}
	return nil
}

// source goes by the history, since "pi -c" also gives the reason "startup".
func (in *input) source() contract.Source {
	switch {
	case in.Reason == "new":
		return contract.SourceClear
	case in.Reason == "fork":
		return contract.SourceFork
	case in.Begun:
		return contract.SourceResume
	}
	return contract.SourceStartup
}
