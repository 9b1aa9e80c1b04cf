package machine

import "github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"

// A Status is where a sprint is in its life.
type Status string

// The statuses. A project with no sprint has the empty one.
const (
	Draft     Status = "DRAFT" // opened, with no packet yet
	Active    Status = "ACTIVE"
	Paused    Status = "PAUSED" // by transport failures, or for finalization
	Finalized Status = "FINALIZED"
)

// A State is the latest sprint of a project. Its size does not depend on the
// number of operations: history is the log's business.
type State struct {
	Sprint int    `json:"sprint"` // from 1
	Seq    int    `json:"seq"`    // operations committed in this sprint
	Status Status `json:"status"`

	Frozen Frozen `json:"frozen,omitzero"`
	// Baseline is the git tree of the work tree at the first freeze.
	Baseline string `json:"baseline,omitempty"`

	// Outbox holds the current dispatch. There is one work tree, so one is enough.
	Outbox Dispatch `json:"outbox,omitzero"`
	Spent  Spent    `json:"spent,omitzero"`
	// Unmetered is the session of the last turn, while that lacks its tokens.
	Unmetered string `json:"unmetered,omitempty"`
	// Strays are the paths outside the boundary at the last turn's end.
	Strays   []string `json:"strays,omitempty"`
	Checking Checking `json:"checking,omitzero"`

	// TransportFailure is what the last heartbeat saw.
	TransportFailure string       `json:"transport_failure,omitempty"`
	Finalization     Finalization `json:"finalization,omitzero"`
	Revalidation     Revalidation `json:"revalidation,omitzero"`
	Experiment       Experiment   `json:"experiment,omitzero"`

	Project Project `json:"project,omitzero"`
}

// Project is the part of the state that passes to a successor.
type Project struct {
	// Predecessor is the digest of the previous sprint's packet.
	Predecessor  string         `json:"predecessor,omitempty"`
	LastAccepted *packet.Packet `json:"last_accepted,omitempty"`
	// Reopened lists the predicates of LastAccepted that no longer hold.
	Reopened []string `json:"reopened,omitempty"`

	Inbox       []Message `json:"inbox,omitempty"`
	LastMessage int       `json:"last_message,omitempty"`
	// RecentEvents are the latest heartbeats and turns that were counted.
	RecentEvents []string `json:"recent_events,omitempty"`

	// AfterWrite is the latest packet's command, and Intents the number of
	// transitions that such a command is owed for.
	AfterWrite string `json:"after_write,omitempty"`
	Intents    int    `json:"intents,omitempty"`
}

// Frozen is the packet in force.
type Frozen struct {
	Packet *packet.Packet `json:"packet"`
	Digest string         `json:"digest"`
	Source string         `json:"source,omitempty"`
}

// Spent is what a sprint has used of its budget.
type Spent struct {
	Dispatches int64 `json:"dispatches"`
	Repairs    int64 `json:"repairs"`
	Turns      int64 `json:"turns"`
	Tokens     int64 `json:"tokens"`
	// Unmetered counts the turns that came with no token figure.
	Unmetered int64 `json:"unmetered_turns"`
}

// Lease returns who may write to the work tree: the target of a dispatch that
// is still to be reported on. It is "" if nobody may.
func (s *State) Lease() string {
	if s.Outbox.Report.Verdict != "" || s.Finalization.Settlement != "" {
		return ""
	}
	return s.Outbox.Target
}

// Open reports whether a sprint is frozen and not yet finalized.
func (s *State) Open() bool { return s.Frozen.Packet != nil && s.Status != Finalized }

// Working reports whether a packet is in force and its result still open.
func (s *State) Working() bool {
	return s.Frozen.Packet != nil && !s.Outbox.Accepted && s.Finalization.Settlement == ""
}

// Exhausted returns "turns" or "tokens" once that budget is used up, else "".
func (s *State) Exhausted() string {
	switch p := s.Frozen.Packet; {
	case p == nil:
		return ""
	case p.Budget.Turns > 0 && s.Spent.Turns >= p.Budget.Turns:
		return "turns"
	case p.Budget.Tokens > 0 && s.Spent.Tokens >= p.Budget.Tokens:
		return "tokens"
	}
	return ""
}

// Outside returns the paths that the packet does not allow to change. Its own
// file may: the frozen copy is what counts.
func (f Frozen) Outside(paths []string) []string {
	var outside []string
	for _, path := range paths {
		if path != f.Source && !f.Packet.WriteBoundary.Covers(path) {
			outside = append(outside, path)
		}
	}
	return outside
}
