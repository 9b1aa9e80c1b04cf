// Package handoff keeps what the next context needs to carry on with the work in
// one worktree, and words it for a model.
//
// The work is a series of tasks. Each session is on one of them, and all that it
// leaves is marked with that task.
//
// Every text is redacted and bounded on its way in, and every list is bounded.
package handoff

import (
	"fmt"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// MaxNoteBytes is the size of the longest note.
const MaxNoteBytes = 4000

const (
	maxSetGoalBytes = 500
	maxOpeningBytes = 500
	maxTextBytes    = contract.MaxTextBytes
	maxTaskNotes    = 4
	maxNotes        = 12
	maxSummaries    = 3
	maxSessions     = 16
)

// A Handoff is the state of the work. Its lists run from old to new.
type Handoff struct {
	Tasks     []Task    `json:"tasks,omitempty"`     // by their last turn
	LastTask  int       `json:"last_task,omitempty"` // the highest id so far
	Branch    string    `json:"branch,omitempty"`    // at the last turn
	Notes     []Note    `json:"notes,omitempty"`
	Summaries []Note    `json:"summaries,omitempty"` // the harness's, one for a session
	Turns     []Turn    `json:"turns,omitempty"`
	Sessions  []Session `json:"sessions,omitempty"`
}

// A Note is a dated text.
type Note struct {
	At      time.Time `json:"at"`
	Text    string    `json:"text"`
	Task    int       `json:"task,omitempty"`
	Session string    `json:"session,omitempty"`
}

// A Session is what is remembered of one harness session.
type Session struct {
	Key string `json:"key"`
	// FirstPrompt is the goal that its work began with, or its first prompt if the user set the goal.
	FirstPrompt string      `json:"first_prompt,omitempty"`
	NoteRequest NoteRequest `json:"note_request,omitempty"`
	// Current reports that the session has seen all that the handoff holds.
	Current bool `json:"current,omitempty"`
	// StartedIn is the hook call that gave it the handoff as it started.
	StartedIn string `json:"started_in,omitempty"`

	Task int `json:"task,omitempty"`
	// Engaged reports that the session has begun its task or taken it up, and
	// has not just been told of it.
	Engaged    bool   `json:"engaged,omitempty"`
	Transcript string `json:"transcript,omitempty"`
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
	return len(h.Notes)+len(h.Summaries)+len(h.Turns) == 0 && !slices.ContainsFunc(h.Tasks, func(t Task) bool {
		return t.Goal.Text != "" || len(t.Files) > 0 || t.Failure != nil
	})
}

// Session returns the session with that key, new if need be, and makes it the
// most recent.
func (h *Handoff) Session(key string) *Session {
	session := Session{Key: key}
	if i := h.sessionIndex(key); i >= 0 {
		session = h.Sessions[i]
		h.Sessions = slices.Delete(h.Sessions, i, i+1)
	}
	h.Sessions = push(h.Sessions, session, maxSessions)
	return &h.Sessions[len(h.Sessions)-1]
}

func (h *Handoff) sessionIndex(key string) int {
	return slices.IndexFunc(h.Sessions, func(s Session) bool { return s.Key == key })
}

// AddNote adds a note to a session's task, or with no session to the latest. One
// with the same text is replaced.
func (h *Handoff) AddNote(at time.Time, session, text string) error {
	text, err := whole("note", text, MaxNoteBytes)
	if err != nil {
		return err
	}
	task := h.workOf(session, "").ID
	h.Notes = append(slices.DeleteFunc(h.Notes, func(n Note) bool { return n.Text == text }), Note{At: at, Text: text, Task: task})
	// A task's new note pushes out its own old one before another task's.
	count := 0
	for i, note := range slices.Backward(h.Notes) {
		if note.Task != task {
			continue
		}
		if count++; count > maxTaskNotes {
			h.Notes = slices.Delete(h.Notes, i, i+1)
		}
	}
	h.Notes = h.Notes[max(0, len(h.Notes)-maxNotes):]
	h.changedBy(session)
	return nil
}

// AddSummary keeps the harness's summary of a session, in place of its last one.
// It reports whether there was any text.
func (h *Handoff) AddSummary(at time.Time, session, text string) bool {
	if text = Excerpt(text, maxTextBytes); text == "" {
		return false
	}
	others := slices.DeleteFunc(h.Summaries, func(n Note) bool { return n.Session == session })
	h.Summaries = push(others, Note{at, text, h.workOf(session, "").ID, session}, maxSummaries)
	h.changedBy(session)
	return true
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
	if len(text) <= maxCleanBytes {
		text = clean(text)
	}
	switch {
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
