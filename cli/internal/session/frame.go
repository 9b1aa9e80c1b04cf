package session

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	maxSubcalls = 64 // open at once; past it the oldest is abandoned
	maxRecent   = 24
)

// A Frame is one turn of the main agent, or one run of a subagent.
type Frame struct {
	ID string `json:"id"`
	// Native is the harness's id, which a turn's continuations share.
	Native string `json:"native,omitempty"`
	Parent string `json:"parent,omitempty"`
	// Prompt is a fingerprint, to tell a retry from a second message.
	Prompt string `json:"prompt,omitempty"`
	Open   bool   `json:"open,omitempty"`
	Ending bool   `json:"ending,omitempty"`
}

// Context returns the frame as the wire describes it.
func (f *Frame) Context() *contract.FrameContext {
	if f.Parent != "" {
		return &contract.FrameContext{FrameID: f.ID, ParentFrameID: f.Parent, FrameClass: contract.FrameSubcall}
	}
	return &contract.FrameContext{FrameID: f.ID, FrameClass: contract.FrameTopLevel}
}

func (t *step) open(signal Signal) {
	if signal.Subcall {
		if t.subcall(signal.ID) < 0 {
			t.openSubcall(signal, false)
		}
		return
	}
	sameTurn := signal.ID == t.Top.Native
	switch {
	case sameTurn && (t.Continuing || signal.Origin == contract.OriginContinuation):
		signal.Origin = contract.OriginContinuation
	case !sameTurn || signal.ID == "" || Fingerprint(signal.Prompt) != t.Top.Prompt:
	case !t.Top.Open && t.PendingCompactions > 0:
		// The harness gave the turn up, compacted, and is trying it again.
		signal.Origin = contract.OriginContinuation
	default:
		return
	}
	t.openTop(signal, false)
}

func (t *step) openTop(signal Signal, inferred bool) {
	t.abandon(&t.Top)
	t.catchUp(signal.Source)
	signal.Origin = cmp.Or(signal.Origin, contract.OriginUser)
	t.Continued = t.Continued && signal.Origin != contract.OriginUser
	t.Continuing = false
	t.Top = t.newFrame(signal, "", inferred)
}

func (t *step) openSubcall(signal Signal, inferred bool) {
	if t.Top.ID == "" {
		t.openTop(Signal{ID: signal.ParentID, Source: signal.Source}, true)
	}
	t.catchUp(signal.Source)
	if len(t.Subcalls) == maxSubcalls {
		t.abandon(&t.Subcalls[0])
		t.Subcalls = t.Subcalls[1:]
	}
	parent := t.Top.ID
	if signal.ParentID != t.Top.Native && t.seen(signal.ParentID) {
		parent = signal.ParentID
	}
	signal.Origin = contract.OriginHarness
	frame := t.newFrame(signal, parent, inferred)
	frame.Prompt = ""
	t.Subcalls = append(t.Subcalls, frame)
}

func (t *step) newFrame(signal Signal, parent string, inferred bool) Frame {
	t.Frames++
	frame := Frame{ID: signal.ID, Native: signal.ID, Parent: parent, Prompt: Fingerprint(signal.Prompt), Open: true}
	switch {
	case signal.ID == "":
		frame.ID = "frame+" + strconv.Itoa(t.Frames)
	case t.seen(signal.ID):
		frame.ID += "+" + strconv.Itoa(t.Frames)
	default:
		t.Recent = append(t.Recent[max(0, len(t.Recent)+1-maxRecent):], Fingerprint(signal.ID))
	}
	t.raise(Event{Frame: frame.Context(), Prompt: signal.Prompt, Origin: signal.Origin, Inferred: inferred},
		contract.EventFrameOpening, contract.EventFrameOpened)
	return frame
}

func (t *step) close(signal Signal) {
	if signal.Subcall {
		t.closeSubcall(signal)
		return
	}
	sameTurn := signal.ID == "" || signal.ID == t.Top.Native
	// After a stop hook, the harness ends the turn again without having opened it again.
	again := sameTurn && (signal.StopActive || t.Continuing)
	secondEnding := again && t.Top.Ending && signal.Kind == Ending
	awaited := sameTurn && t.Continuing
	switch {
	case sameTurn && t.Top.Open && !secondEnding:
		t.catchUp(signal.Source)
	case signal.Echo && !awaited, !again && t.seen(signal.ID):
		return
	default:
		opening := Signal{ID: signal.ID, Source: signal.Source}
		if again || signal.StopActive {
			opening.ID, opening.Origin = cmp.Or(signal.ID, t.Top.Native), contract.OriginContinuation
		}
		t.openTop(opening, true)
	}
	t.closeFrame(&t.Top, signal, false)
}

func (t *step) closeSubcall(signal Signal) {
	if t.subcall(signal.ID) < 0 {
		if signal.Echo || t.seen(signal.ID) {
			return
		}
		t.openSubcall(signal, true)
	}
	i := t.subcall(signal.ID)
	t.closeFrame(&t.Subcalls[i], signal, false)
	if !t.Subcalls[i].Open {
		t.Subcalls = slices.Delete(t.Subcalls, i, i+1)
	}
}

func (t *step) closeFrame(frame *Frame, signal Signal, inferred bool) {
	event := Event{Frame: frame.Context(), Reply: signal.Reply, Outcome: signal.outcome(), StopActive: signal.StopActive, Inferred: inferred}
	if !frame.Ending {
		frame.Ending = true
		t.raise(event, contract.EventFrameEnding)
	}
	if signal.Kind == Close {
		frame.Open = false
		t.raise(event, contract.EventFrameEnded)
	}
}

// abandon ends a frame that the harness never closed.
func (t *step) abandon(frame *Frame) {
	switch {
	case frame.Open && frame.Ending:
		t.closeFrame(frame, Signal{Kind: Close}, true)
	case frame.Open:
		t.closeFrame(frame, Signal{Kind: Close, Outcome: contract.OutcomeAbandoned}, true)
	}
}

// IsTop reports whether a harness's id names the latest top-level frame.
func (s *State) IsTop(native string) bool { return storable(native) == s.Top.Native }

func (s *State) subcall(native string) int {
	return slices.IndexFunc(s.Subcalls, func(f Frame) bool { return f.Native == native })
}

func (s *State) seen(native string) bool {
	return native != "" && (native == s.Top.Native || slices.Contains(s.Recent, Fingerprint(native)))
}
