// Package harness describes what Lifeloop must know of one coding harness.
//
// Each harness has a folder below this one, with the same files in each:
// hook.go (decode and render), usage.go (tokens), config.go (layout and trust)
// and probe.go (recipe). Package registry lists them, and no shared code
// switches on a harness id.
package harness

import (
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// An Adapter translates between one harness's hooks and Lifeloop's signals.
type Adapter struct {
	// ID is the adapter id, which also names its manifest.
	ID string

	// Hooks lists every native hook that Decode understands, in install order.
	Hooks []Hook

	// Decode says what one native input means. It must not copy fields that it
	// does not need: an input can be 64 MiB, and can hold API keys.
	Decode func(input []byte, getenv func(string) string) (Call, error)

	// Render gives the bytes to print for an answer; nil prints nothing. It is
	// given only what the hook's data says that it can carry.
	Render func(hook string, answer session.Answer) []byte

	// Limit is the cap on injected text.
	Limit session.Limit

	// Wrapper is the tag that the harness puts around injected text, if any.
	Wrapper string

	// MostContinues is how often the harness lets a turn go on, if it has a bound.
	MostContinues uint64

	// ToolNames gives each tool's kind, and the matchers for a profile's tools.
	ToolNames ToolNames

	// Like, if set, returns its [Likeness], which few calls need.
	Like func() Likeness

	// Forgets is set where injected text lasts one model turn.
	Forgets bool

	// Bridged is set where a bridge stands in for command hooks.
	Bridged bool

	// PressurePct is the default pressure threshold, where the harness
	// compacts too early for the usual one.
	PressurePct uint64

	// Read examines the tail of the transcript. It is nil where there is none.
	// Telemetry snapshots call it with a zero Call.
	Read func(call Call, transcript Transcript) session.Reading

	// History walks the live history in the transcript, as [session.History] does.
	// It is nil where there is none. Doctor calls it with a zero Call.
	History func(call Call, transcript Transcript, visit func(session.Item) bool) error

	// Summary finds the latest compaction's summary in the transcript. It is nil
	// where there is none, or where a hook tells it in [Call.Summary].
	Summary func(call Call, transcript Transcript) string

	// ReadsEvents is set where Read can report a compaction or a reply, and so
	// must come before the events. Elsewhere it runs only for a figure.
	ReadsEvents bool

	// Root finds the folder that the harness's project config came from, for
	// the entry that names profile. It is nil or returns "" where there is none.
	Root func(workDir, profile string, getenv func(string) string) string
}

// Hook returns the native hook of that name.
func (a *Adapter) Hook(name string) (Hook, bool) {
	i := slices.IndexFunc(a.Hooks, func(h Hook) bool { return h.Name == name })
	if i < 0 {
		return Hook{}, false
	}
	return a.Hooks[i], true
}

// Channel returns what the answer to one of its hooks can carry.
func (a *Adapter) Channel(hook Hook) session.Channel {
	return session.Channel{
		Host: a.ID, Hook: hook.Name,
		Injects: hook.Injects, Forgets: a.Forgets, Bridged: a.Bridged, Notifies: hook.Notifies,
		Appends: hook.Appends, Directives: hook.Directives, RewriteApproves: hook.RewriteApproves,
		Limit: a.Limit, Wrapper: a.Wrapper, MostContinues: a.MostContinues,
	}
}

// HooksFor returns the hooks needed to detect the events or deliver at them.
func (a *Adapter) HooksFor(events []contract.Event) []Hook {
	return slices.DeleteFunc(slices.Clone(a.Hooks), func(hook Hook) bool { return !hook.helps(events) })
}

// HooksOf returns the hooks to install for a profile that needs the events.
func (a *Adapter) HooksOf(profile *profiles.Profile, events []contract.Event) []Hook {
	return slices.DeleteFunc(slices.Clone(a.Hooks), func(hook Hook) bool { return !hook.helps(events) && !hook.summarizesFor(profile) })
}

func (h Hook) helps(events []contract.Event) bool {
	return overlap(h.Serves, events) || overlap(h.Improves, events)
}

// summarizesFor spares Claude Code hooks, most of which hear of a compaction only
// because they run at each start.
func (h Hook) summarizesFor(profile *profiles.Profile) bool {
	return h.Summarizes && session.WantsSummary(profile) && profile.Protocol != profiles.ProtocolClaude
}

func overlap(a, b []contract.Event) bool {
	return slices.ContainsFunc(a, func(event contract.Event) bool { return slices.Contains(b, event) })
}

// A Hook is one native hook, and what it can carry back.
type Hook struct {
	Name string

	// Serves lists the events whose subscribers need this hook installed.
	Serves []contract.Event

	// Improves lists the events whose subscribers get this hook from a preview,
	// though a release has installed them without it. Such an install still works.
	Improves []contract.Event

	// Summarizes is set where the hook can tell a compaction's summary before the
	// event is raised. As with Improves, an install without it still works.
	Summarizes bool

	// Injects is set where returned text safely reaches the model.
	Injects bool

	// Notifies is set where a notice reaches the user and not the model.
	Notifies bool

	// Appends is set where returned text reaches the model with a tool's result.
	Appends bool

	// Directives are those that the hook can carry. RewriteApproves is set where
	// it takes a rewrite only together with allow.
	Directives      []contract.Action
	RewriteApproves bool

	// Matches is set where the hook's entry can be kept to some tools, by
	// [Adapter.ToolNames].
	Matches bool

	// Races is set on hooks that the harness may run at the same time. One
	// profile's calls of them take turns.
	Races bool

	// FailureDenies is set where any exit code but 0 denies the tool call.
	FailureDenies bool

	// MaxTimeout is the longest that the harness lets the hook run; zero is
	// no limit.
	MaxTimeout time.Duration
}

// Lifeloop's own work must fit between the client's deadline and the harness's.
const timeoutMargin = time.Second

// ClientTimeout is the time that clients get in one call of this hook.
func (h Hook) ClientTimeout(wanted time.Duration) time.Duration {
	if h.MaxTimeout > 0 {
		return min(wanted, h.MaxTimeout-timeoutMargin)
	}
	return wanted
}

// EntryTimeout is the timeout to render for this hook, in whole seconds so
// that every harness can state it.
func (h Hook) EntryTimeout(wanted time.Duration) time.Duration {
	return (h.ClientTimeout(wanted) + timeoutMargin + time.Second - 1).Truncate(time.Second)
}

// A Call is one native hook call in neutral terms.
type Call struct {
	Hook      string
	SessionID string
	Signals   []session.Signal

	// Skip, if set, is why the input is not this adapter's to answer.
	Skip string
	// SelfTest marks made-up input from a harness's own hook tester. No client
	// runs and no receipt is written.
	SelfTest bool
	// Child is the id of a subagent's own session, which this call announces.
	// Later calls under that id raise nothing.
	Child string

	// Limit, if set, is the room that this call has, in place of the adapter's.
	Limit *session.Limit
	// Refusal, if set, is why the harness would drop a continue or a block in this call.
	Refusal string
	// Subagent marks a subagent's call that has no signal to say so.
	Subagent bool
	// History, if set, is the live history as the input itself reports it.
	History session.History

	// Roams is set where Cwd is a folder that the model chose for one tool call,
	// and so says nothing of the project.
	Roams bool

	Cwd        string
	Transcript string
	Model      string
	// Reply is the model's last message, where the input gives it.
	Reply string
	// Summary is that of a compaction which a later call will report.
	Summary string
	// MCPServer is the server of the call's tool, where the input tells it apart.
	MCPServer string
	// ToolCall is the id of the tool call that has just ended, if one has.
	ToolCall string

	// Usage is context use that the input itself reports. A zero one withdraws
	// the last figure.
	Usage *session.Usage
	// UsageFrame, if set, is the native id of the frame that Usage is for. Unless
	// that is the latest top-level frame, Usage is of some other context.
	UsageFrame string
}

// Signaled reports whether the call has a signal of that kind.
func (c *Call) Signaled(kind session.Kind) bool {
	return slices.ContainsFunc(c.Signals, func(s session.Signal) bool { return s.Kind == kind })
}

// OwnLimit applies where the harness has no cap of its own.
const OwnLimit = 256 << 10

// ByteLimit returns a cap in UTF-8 bytes.
func ByteLimit(size int) session.Limit {
	return session.Limit{Max: size, Unit: "bytes", Measure: func(text string) int { return len(text) }}
}
