package handoff

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Turn is one prompt and its reply.
type Turn struct {
	Session string    `json:"session"`
	Frame   string    `json:"frame"`
	Harness string    `json:"harness"`
	At      time.Time `json:"at"`
	Prompt  string    `json:"prompt,omitempty"`
	Reply   string    `json:"reply,omitempty"`
	Outcome string    `json:"outcome,omitempty"` // empty while the turn is open
}

// An Entry is half of a turn, ready to store: its prompt or, if it has an
// outcome, its reply.
type Entry struct {
	Turn
	Branch string `json:"branch,omitempty"`
}

// Opened returns the entry for a turn's prompt.
func Opened(turn Turn, branch string) Entry {
	turn.Prompt, turn.Reply, turn.Outcome = Excerpt(turn.Prompt, maxPromptBytes), "", ""
	return newEntry(turn, branch)
}

// Closed returns the entry for a turn's reply and outcome.
func Closed(turn Turn, branch string) Entry {
	turn.Prompt, turn.Reply = "", Excerpt(turn.Reply, maxReplyBytes)
	turn.Outcome = shorten(cmp.Or(turn.Outcome, string(contract.OutcomeCompleted)), maxNameBytes)
	return newEntry(turn, branch)
}

func newEntry(turn Turn, branch string) Entry {
	turn.Harness = shorten(turn.Harness, maxNameBytes)
	return Entry{turn, branch}
}

// Apply adds an entry to its turn. A turn with no prompt is kept only if it has
// a reply.
func (h *Handoff) Apply(entry Entry) {
	switch {
	case entry.Prompt != "":
		h.inferGoal(entry)
		h.record(entry).Prompt = entry.Prompt
	case entry.Reply != "" || entry.Outcome != "" && slices.ContainsFunc(h.Turns, entry.is):
		turn := h.record(entry)
		turn.Reply, turn.Outcome = entry.Reply, entry.Outcome
	}
}

// inferGoal takes the first prompt as the goal, and also the first of a session
// that begins on another branch, unless a goal was just set for it.
func (h *Handoff) inferGoal(entry Entry) {
	newWork := false
	if session := h.Session(entry.Session); session.FirstPrompt == "" {
		session.FirstPrompt = entry.Prompt
		newWork = entry.Branch != "" && h.Branch != "" && entry.Branch != h.Branch && !h.Goal.At.After(h.lastTurnAt())
	}
	if h.Goal.Text == "" || newWork {
		h.Goal = Note{entry.At, entry.Prompt}
	}
}

// record returns the kept turn for a frame, so that an event that comes twice
// leaves one turn.
func (h *Handoff) record(entry Entry) *Turn {
	h.Branch = entry.Branch
	h.changedBy(entry.Session)
	if i := slices.IndexFunc(h.Turns, entry.is); i >= 0 {
		return &h.Turns[i]
	}
	h.Turns = push(h.Turns, entry.Turn, maxTurns)
	return &h.Turns[len(h.Turns)-1]
}

func (t Turn) is(other Turn) bool { return t.Session == other.Session && t.Frame == other.Frame }

func (h *Handoff) lastTurnAt() time.Time {
	if len(h.Turns) == 0 {
		return time.Time{}
	}
	return h.Turns[len(h.Turns)-1].At
}
