// Package session turns what a harness reports into a well-formed stream of
// events, however the harness names, repeats or omits its hooks. It is pure:
// the caller keeps one [State] per session and profile.
package session

import (
	"cmp"
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// maxPendingCompactions bounds the events that one call can be left to raise.
const maxPendingCompactions = 8

// A State is what the stream so far requires of the rest. The zero value is a
// session that has not been seen. Its JSON form is a stored format.
type State struct {
	// Resets counts the earlier sessions that had this native id.
	Resets int `json:"resets,omitempty"`
	// Subordinate marks a subagent's own session, which raises nothing.
	Subordinate bool `json:"subordinate,omitempty"`

	Live  bool `json:"live,omitempty"`
	Ended bool `json:"ended,omitempty"`

	// These wait for a hook that can inject.
	PendingStart       contract.Source `json:"pending_start,omitempty"`
	PendingCompactions int             `json:"pending_compactions,omitempty"`
	// Announced is set while the echo of a compaction may still come.
	Announced bool `json:"announced,omitempty"`
	// Compaction is the latest one that was found by looking.
	Compaction string `json:"compaction,omitempty"`
	Pressured  bool   `json:"pressured,omitempty"`

	// Frames counts the frames so far, to make unique ids.
	Frames int `json:"frames,omitempty"`
	// Top is the latest top-level frame, open or not.
	Top      Frame   `json:"top,omitzero"`
	Subcalls []Frame `json:"subcalls,omitempty"`
	// Recent holds short digests of the latest native frame ids.
	Recent []string `json:"recent,omitempty"`

	// Continued is set once a continue was honoured in this user turn, and
	// Continuing until the frame that it causes has opened.
	Continued  bool `json:"continued,omitempty"`
	Continuing bool `json:"continuing,omitempty"`
}

// An Event is one step of the stream.
type Event struct {
	Name contract.Event
	// Resets tells apart the sessions that share a native id.
	Resets int
	Frame  *contract.FrameContext

	// Inferred marks an event that was made up to keep the stream whole. Its
	// moment has passed, so it can carry no payload and no directive.
	Inferred bool
	// StopActive is the harness saying that a stop hook continued this turn.
	StopActive bool

	Source  contract.Source
	Prompt  string
	Origin  contract.PromptOrigin
	Reply   string
	Outcome contract.Outcome
}

// A Moment describes the hook call that signals came in.
type Moment struct {
	// Injects is set if the answer reaches the main agent's context.
	Injects bool
	// Pressure is set if the context is now over the profile's threshold.
	Pressure bool
}

// A step is one call of Advance.
type step struct {
	*State
	at     Moment
	events []Event
}

// Advance returns the events that one hook call's signals give rise to.
func (s *State) Advance(signals []Signal, at Moment) []Event {
	if s.Subordinate {
		return nil
	}
	t := &step{State: s, at: at}
	for _, signal := range signals {
		signal.ID, signal.ParentID = storable(signal.ID), storable(signal.ParentID)
		switch signal.Kind {
		case Start:
			t.start(signal)
		case Compacted:
			t.compact(signal)
		case Open:
			t.open(signal)
		case Ending, Close:
			t.close(signal)
		case End, Reset:
			t.end(signal)
		}
	}
	if t.Live || at.Injects && (t.PendingStart != "" || t.PendingCompactions > 0) {
		t.catchUp(contract.SourceResume)
	}
	return t.events
}

// Continue reports whether a continue directive may be honoured at event, and
// if so records that it was.
func (s *State) Continue(event Event) bool {
	if s.Continued || event.StopActive {
		return false
	}
	s.Continued, s.Continuing = true, true
	return true
}

func (t *step) raise(event Event, names ...contract.Event) {
	for _, name := range names {
		event.Name, event.Resets = name, t.Resets
		t.events = append(t.events, event)
	}
}

func (t *step) start(signal Signal) {
	if t.Live {
		// Any other start is late news of this one.
		if signal.Source != contract.SourceResume || signal.Echo {
			return
		}
		t.finish(true)
	}
	t.PendingStart = t.source(signal.Source)
}

// source returns why the session starts, given what the harness said.
func (t *step) source(said contract.Source) contract.Source {
	switch {
	case t.PendingStart != "":
		return t.PendingStart
	case t.Resets > 0 && !t.Ended:
		return contract.SourceClear
	case slices.Contains(said.Values(), said):
		return said
	case t.Ended:
		return contract.SourceResume
	}
	return contract.SourceStartup
}

func (t *step) compact(signal Signal) {
	if signal.ID != "" {
		// One that predates our first sight of the session is no news.
		news := signal.ID != t.Compaction && (t.Live || t.Ended)
		if t.Compaction = signal.ID; !news {
			return
		}
	}
	echoed := signal.Echo && t.Announced
	if t.Announced = !signal.Echo; !echoed {
		t.PendingCompactions = min(t.PendingCompactions+1, maxPendingCompactions)
		t.Pressured = false
	}
}

// catchUp raises what must come before a frame's events.
func (t *step) catchUp(source contract.Source) {
	t.begin(source)
	for ; t.at.Injects && t.PendingCompactions > 0; t.PendingCompactions-- {
		t.raise(Event{}, contract.EventContextCompacted)
	}
	if t.at.Pressure && !t.Pressured && t.PendingCompactions == 0 {
		t.Pressured = true
		t.raise(Event{}, contract.EventContextPressureObserved)
	}
}

func (t *step) begin(source contract.Source) {
	if t.Live {
		return
	}
	t.raise(Event{Source: t.source(source), Inferred: !t.at.Injects}, contract.EventSessionStarting, contract.EventSessionStarted)
	t.Live, t.Ended, t.PendingStart = true, false, ""
}

func (t *step) end(signal Signal) {
	// A reset of an id that has not been used since its last reset is a repeat.
	unused := !t.Live && !t.Ended && t.Resets > 0
	if t.Live || t.PendingStart != "" && !unused || !t.Ended && !unused && !signal.Echo {
		t.begin(signal.Source)
		t.finish(false)
	}
	if signal.Kind == Reset && t.Ended {
		*t.State = State{Resets: t.Resets + 1, Compaction: t.Compaction}
	}
}

// finish ends the session. A pending compaction stays, for a resume to deliver.
func (t *step) finish(inferred bool) {
	for i := range t.Subcalls {
		t.abandon(&t.Subcalls[i])
	}
	t.abandon(&t.Top)
	t.raise(Event{Inferred: inferred}, contract.EventSessionEnding, contract.EventSessionEnded)
	t.Live, t.Ended, t.Subcalls, t.Continuing = false, true, nil, false
}

// storable keeps the state small whatever a harness uses as an id.
func storable(id string) string {
	if len(id) > 64 || slices.ContainsFunc([]byte(id), func(b byte) bool { return b <= ' ' || b > '~' }) {
		return Fingerprint(id)
	}
	return id
}

// Fingerprint returns a short digest, which tells texts apart in stored state
// without keeping them.
func Fingerprint(text string) string {
	return contract.Digest(text)[len("sha256:"):][:16]
}

func (s Signal) outcome() contract.Outcome { return cmp.Or(s.Outcome, contract.OutcomeCompleted) }
