// Package handoff keeps what the next context needs to carry on with the work in
// one worktree, and words it for a model.
//
// Every text is redacted and bounded on its way in, and every list is bounded.
package handoff

import (
	"fmt"
	"slices"
	"time"
)

// MaxNoteBytes is the size of the longest note.
const MaxNoteBytes = 4000

const (
	maxGoalBytes   = 500
	maxPromptBytes = 500
	maxReplyBytes  = 700
	maxNotes       = 4
	maxTurns       = 10
	maxSessions    = 16
)

// A Handoff is the state of the work. Its lists run from old to new.
type Handoff struct {
	Goal     Note      `json:"goal,omitzero"`
	Branch   string    `json:"branch,omitempty"` // at the last turn
	Notes    []Note    `json:"notes,omitempty"`
	Turns    []Turn    `json:"turns,omitempty"`
	Sessions []Session `json:"sessions,omitempty"`
}

// A Note is a dated text.
type Note struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Session is what is remembered of one harness session.
type Session struct {
	Key         string      `json:"key"`
	FirstPrompt string      `json:"first_prompt,omitempty"`
	NoteRequest NoteRequest `json:"note_request,omitempty"`
	// Current reports that the session has seen all that the handoff holds.
	Current bool `json:"current,omitempty"`
	// StartedIn is the hook call that gave it the handoff as it started.
	StartedIn string `json:"started_in,omitempty"`
}

// A NoteRequest is how far the request for a note has come in one context.
type NoteRequest string

// The stages of a request. It is empty until there is pressure.
const (
	NoteDue   NoteRequest = "due"
	NoteAsked NoteRequest = "asked"
)

// Empty reports whether there is nothing to hand over.
func (h *Handoff) Empty() bool {
	return h.Goal.Text == "" && len(h.Notes) == 0 && len(h.Turns) == 0
}

// Session returns the session with that key, new if need be, and makes it the
// most recent.
func (h *Handoff) Session(key string) *Session {
	session := Session{Key: key}
	if i := slices.IndexFunc(h.Sessions, func(s Session) bool { return s.Key == key }); i >= 0 {
		session = h.Sessions[i]
		h.Sessions = slices.Delete(h.Sessions, i, i+1)
	}
	h.Sessions = push(h.Sessions, session, maxSessions)
	return &h.Sessions[len(h.Sessions)-1]
}

// SetGoal replaces the goal.
func (h *Handoff) SetGoal(at time.Time, text string) error {
	text, err := whole("goal", text, maxGoalBytes)
	if err == nil {
		h.Goal = Note{at, text}
		h.changedBy("")
	}
	return err
}

// AddNote adds a note, or moves one with the same text to the end.
func (h *Handoff) AddNote(at time.Time, text string) error {
	text, err := whole("note", text, MaxNoteBytes)
	if err == nil {
		others := slices.DeleteFunc(h.Notes, func(n Note) bool { return n.Text == text })
		h.Notes = push(others, Note{at, text}, maxNotes)
		h.changedBy("")
	}
	return err
}

// changedBy marks every other session as behind.
func (h *Handoff) changedBy(session string) {
	for i := range h.Sessions {
		if h.Sessions[i].Key != session {
			h.Sessions[i].Current = false
		}
	}
}

// whole cleans a text that must not be cut.
func whole(what, text string, limit int) (string, error) {
	switch text = clean(text); {
	case text == "":
		return "", fmt.Errorf("the %s is empty", what)
	case len(text) > limit:
		return "", fmt.Errorf("the %s has %d bytes, and the limit is %d; shorten it, or put the detail in a file and name that", what, len(text), limit)
	}
	return text, nil
}

// push appends an item, and drops the oldest past the limit.
func push[T any](list []T, item T, limit int) []T {
	list = append(list, item)
	return list[max(0, len(list)-limit):]
}
