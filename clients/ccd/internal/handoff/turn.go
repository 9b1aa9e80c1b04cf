package handoff

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// Turns are kept whole, newest first, until one of these is reached.
const (
	maxTurns     = 100
	maxTurnBytes = 64 << 10
)

// A Turn is one prompt and its reply.
type Turn struct {
	Session string    `json:"session"`
	Frame   string    `json:"frame,omitempty"`
	Harness string    `json:"harness,omitempty"`
	At      time.Time `json:"at"`
	Prompt  string    `json:"prompt,omitempty"`
	Reply   string    `json:"reply,omitempty"`
	Outcome string    `json:"outcome,omitempty"` // empty while the turn is open

	Task int `json:"task,omitempty"`
	// Undecided reports that the prompt may yet prove to be a task of its own.
	Undecided bool `json:"undecided,omitempty"`
	// Commands are the last that the agent ran. A reply replaces them.
	Commands []string `json:"commands,omitempty"`
	// Compacted reports that a compaction began while the turn was open.
	Compacted bool `json:"compacted,omitempty"`
}

// An Entry is a part of a turn, ready to store: its prompt, a tool call or, if
// it has an outcome, its reply.
type Entry struct {
	Turn
	Branch     string   `json:"branch,omitempty"`
	Transcript string   `json:"transcript,omitempty"`
	Edited     []string `json:"edited,omitempty"`
	Ran        *Run     `json:"ran,omitempty"`
}

// Opened returns the entry for a turn's prompt.
func Opened(turn Turn, branch, transcript string) Entry {
	turn.Prompt, turn.Reply, turn.Outcome = Excerpt(withoutEditorContext(turn.Prompt), maxTextBytes), "", ""
	return newEntry(turn, branch, transcript)
}

// Closed returns the entry for a turn's reply and outcome.
func Closed(turn Turn, branch, transcript string) Entry {
	turn.Prompt, turn.Reply = "", Excerpt(turn.Reply, maxTextBytes)
	turn.Outcome = shorten(cmp.Or(turn.Outcome, string(contract.OutcomeCompleted)), maxNameBytes)
	return newEntry(turn, branch, transcript)
}

func newEntry(turn Turn, branch, transcript string) Entry {
	turn.Harness = shorten(turn.Harness, maxNameBytes)
	return Entry{Turn: turn, Branch: branch, Transcript: cleanPath(transcript)}
}

// Apply adds an entry to its turn. A turn with no prompt is kept only if it has
// a reply.
func (h *Handoff) Apply(entry Entry) {
	switch {
	case entry.Ran != nil:
		h.applyRun(entry)
	case len(entry.Edited) > 0:
		h.applyEdit(entry)
	case entry.Prompt != "":
		turn := h.record(entry)
		turn.Prompt = entry.Prompt
		h.followPrompt(turn, entry.Branch)
		h.finish(entry)
	case entry.Reply != "" || entry.Outcome != "" && slices.ContainsFunc(h.Turns, entry.is):
		turn := h.record(entry)
		turn.Reply, turn.Outcome, turn.Undecided = entry.Reply, entry.Outcome, false
		if turn.Reply != "" {
			turn.Commands = nil
		}
		h.finish(entry)
	}
}

// Compacting saves what is known of a session as its context is about to go.
func (h *Handoff) Compacting(key, transcript string) {
	session := h.Session(key)
	session.Transcript = cmp.Or(cleanPath(transcript), session.Transcript)
	if turn := h.openTurn(key); turn != nil {
		turn.Compacted = true
	}
}

// InTurn reports whether a session has a turn open.
func (h *Handoff) InTurn(session string) bool { return h.openTurn(session) != nil }

func (h *Handoff) openTurn(session string) *Turn {
	for i, turn := range slices.Backward(h.Turns) {
		if turn.Session != session {
			continue
		}
		if turn.Outcome == "" {
			return &h.Turns[i]
		}
		break
	}
	return nil
}

// record returns the kept turn for a frame, so that an event that comes twice
// leaves one turn.
func (h *Handoff) record(entry Entry) *Turn {
	if i := slices.IndexFunc(h.Turns, entry.is); i >= 0 {
		return &h.Turns[i]
	}
	entry.Task = h.workOf(entry.Session, entry.Branch).ID
	h.Session(entry.Session).Task = entry.Task
	h.Turns = append(h.Turns, entry.Turn)
	return &h.Turns[len(h.Turns)-1]
}

// finish notes where a prompt or a reply was given, and makes room for it.
func (h *Handoff) finish(entry Entry) {
	h.Branch = entry.Branch
	h.workOf(entry.Session, entry.Branch).Branch = entry.Branch
	session := h.Session(entry.Session)
	session.Transcript = cmp.Or(entry.Transcript, session.Transcript)
	h.changedBy(entry.Session)
	h.dropOldTurns()
}

// dropOldTurns spares the last turn of the few latest sessions, so that a busy
// session does not push out a parallel one.
func (h *Handoff) dropOldTurns() {
	const sparedSessions = 4
	var seen []string
	count, size := 0, 0
	for i, turn := range slices.Backward(h.Turns) {
		spared := len(seen) < sparedSessions && !slices.Contains(seen, turn.Session)
		if spared {
			seen = append(seen, turn.Session)
		}
		if !spared && (count >= maxTurns || size >= maxTurnBytes) {
			h.Turns = slices.Delete(h.Turns, i, i+1)
		}
		count, size = count+1, size+len(turn.Prompt)+len(turn.Reply)
	}
}

func (t Turn) is(other Turn) bool { return t.Session == other.Session && t.Frame == other.Frame }
