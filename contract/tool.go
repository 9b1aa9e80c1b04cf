package contract

import "encoding/json"

// A Tool is one tool call, in the same terms on every harness. What the harness
// does not tell is left out, and never guessed.
type Tool struct {
	// ID pairs the events of one call.
	ID   string   `json:"id"`
	Kind ToolKind `json:"kind"`
	// Name and Input are the harness's own.
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input,omitempty"`

	// Command is a shell call's. It is never cut.
	Command string `json:"command,omitempty"`
	// Paths are absolute, and are those that a call edits or reads.
	Paths []string `json:"paths,omitempty"`
	Edits []Edit   `json:"edits,omitempty"`

	// The rest is set on tool.called. Output is cut at [MaxTextBytes].
	Output          string `json:"output,omitempty"`
	OutputTruncated bool   `json:"output_truncated,omitempty"`
	Failed          *bool  `json:"failed,omitempty"`
	ExitCode        *int   `json:"exit_code,omitempty"`
}

// An Edit is one change to a file. Old is empty where a whole file is written,
// and New too where it is deleted. A patch gives one for each hunk, with its
// context lines.
type Edit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// A ToolKind is what a tool does.
type ToolKind string

// The kinds of tool.
const (
	ToolShell  ToolKind = "shell"
	ToolEdit   ToolKind = "edit" // a new file and a patch too
	ToolRead   ToolKind = "read"
	ToolSearch ToolKind = "search"
	ToolWeb    ToolKind = "web"
	ToolAgent  ToolKind = "agent"
	ToolMCP    ToolKind = "mcp"
	ToolOther  ToolKind = "other"
)

// Values lists every ToolKind, in order.
func (ToolKind) Values() []ToolKind {
	return []ToolKind{ToolShell, ToolEdit, ToolRead, ToolSearch, ToolWeb, ToolAgent, ToolMCP, ToolOther}
}

// An AttentionReason is why the agent waits for the user.
type AttentionReason string

// The reasons.
const (
	AttentionPermission AttentionReason = "permission"
	AttentionIdle       AttentionReason = "idle"
)

// Values lists every AttentionReason, in order.
func (AttentionReason) Values() []AttentionReason {
	return []AttentionReason{AttentionPermission, AttentionIdle}
}

// A Trigger is what set off a compaction.
type Trigger string

// The triggers.
const (
	TriggerManual Trigger = "manual"
	TriggerAuto   Trigger = "auto"
)

// Values lists every Trigger, in order.
func (Trigger) Values() []Trigger { return []Trigger{TriggerManual, TriggerAuto} }
