// Package client answers Lifeloop's events: it records turns, asks for a note
// under pressure, and returns the handoff to a new context.
package client

import (
	"cmp"
	_ "embed" // for the profile
	"errors"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Profile is the text of the ccd profile.
//
//go:embed profile.json
var Profile string

// A call is one event and the answer that is built for it.
type call struct {
	request *contract.CallbackRequest
	facts   contract.Facts
	now     time.Time
	tree    string
	session string

	payloads []contract.PayloadEnvelope
	warnings []contract.Warning
}

// Handle answers one event.
func Handle(envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
	request := &envelope.Request
	facts, err := request.Facts()
	if err != nil {
		return nil, &router.Error{Class: contract.FailureInvalidRequest, Err: err}
	}
	c := &call{
		request: request,
		facts:   facts,
		now:     time.Now().UTC().Truncate(time.Millisecond),
		tree:    treeOf(facts),
		session: key(request.AdapterID + " " + cmp.Or(request.HarnessSessionID, request.HarnessRunID)),
	}
	err = c.handle(envelope.Payloads)
	if errors.Is(err, handoff.ErrDamaged) || errors.Is(err, handoff.ErrNewer) {
		return nil, &router.Error{Class: contract.FailureOperatorRequired, Err: err}
	}
	if err != nil {
		return nil, err
	}
	response := contract.NewResponse(c.payloads...)
	if response.Warnings = c.warnings; len(c.warnings) > 0 {
		response.Status = contract.StatusDegraded
	}
	return response, nil
}

func (c *call) handle(incoming []contract.PayloadEnvelope) error {
	step := c.step()
	if step == nil && len(incoming) == 0 {
		return nil
	}
	store, err := handoff.Open(c.tree)
	if err != nil {
		return err
	}
	if len(incoming) == 0 {
		if done, err := c.appendTurn(store); done || err != nil {
			return err
		}
	}
	var due *handoff.Handoff
	err = store.Update(func(h *handoff.Handoff) error {
		if err := c.takeNotes(h, incoming); err != nil {
			return err
		}
		if step != nil && step(h) {
			due = h
		}
		return nil
	})
	if err == nil && due != nil {
		c.handOver(due) // runs git, so not under the lock
	}
	return err
}

// appendTurn is the short way to take a frame's event, where there is only a
// prompt or a reply to record. It reports whether that was so.
func (c *call) appendTurn(store *handoff.Store) (done bool, err error) {
	switch c.request.Event {
	case contract.EventFrameOpening:
		return store.Append(c.opened())
	case contract.EventFrameEnded:
		if done, err = store.Append(c.closed(c.facts.Reply)); done {
			c.audit(auditRecord{Action: turnRecorded})
		}
	}
	return done, err
}

// step returns what the event does to the handoff, or nil for nothing. A step
// reports whether the handoff is to be returned.
func (c *call) step() func(*handoff.Handoff) bool {
	if frame := c.request.FrameContext; frame != nil && frame.FrameClass == contract.FrameSubcall {
		return nil // a subagent's work reaches the main agent's reply
	}
	switch c.request.Event {
	case contract.EventSessionStarted:
		return c.sessionStarted
	case contract.EventContextCompacted:
		return c.compacted
	case contract.EventContextPressureObserved:
		return c.pressureObserved
	case contract.EventFrameOpening:
		return c.frameOpening
	case contract.EventFrameEnded:
		return c.frameEnded
	}
	return nil
}

func (c *call) sessionStarted(h *handoff.Handoff) bool {
	session := h.Session(c.session)
	if session.Current && c.facts.Source == contract.SourceResume {
		return false // its own history holds it all
	}
	session.Current, session.StartedIn = true, key(c.request.InvocationID)
	return true
}

func (c *call) compacted(h *handoff.Handoff) bool {
	session := h.Session(c.session)
	session.Current, session.NoteRequest = true, ""
	// One hook call can both resume a session and report its compaction.
	return session.StartedIn != key(c.request.InvocationID)
}

// pressureObserved only remembers, since nothing can be injected at this event.
func (c *call) pressureObserved(h *handoff.Handoff) bool {
	session := h.Session(c.session)
	session.NoteRequest = cmp.Or(session.NoteRequest, handoff.NoteDue)
	return false
}

func (c *call) frameOpening(h *handoff.Handoff) bool {
	h.Apply(c.opened())
	if session := h.Session(c.session); session.NoteRequest == handoff.NoteDue && c.askForNote() {
		session.NoteRequest = handoff.NoteAsked
	}
	return false
}

func (c *call) frameEnded(h *handoff.Handoff) bool {
	reply := c.facts.Reply
	if h.Session(c.session).NoteRequest == handoff.NoteAsked {
		reply = c.takeNoteFromReply(h)
	}
	h.Apply(c.closed(reply))
	c.audit(auditRecord{Action: turnRecorded})
	return false
}

func (c *call) opened() handoff.Entry {
	turn := c.turn()
	if cmp.Or(c.facts.PromptOrigin, contract.OriginUser) == contract.OriginUser {
		turn.Prompt = c.facts.Prompt
	}
	return handoff.Opened(turn, worktree.Branch(c.tree))
}

func (c *call) closed(reply string) handoff.Entry {
	turn := c.turn()
	turn.Reply, turn.Outcome = reply, string(c.facts.Outcome)
	return handoff.Closed(turn, worktree.Branch(c.tree))
}

func (c *call) turn() handoff.Turn {
	return handoff.Turn{Session: c.session, Frame: key(c.request.FrameContext.FrameID), Harness: c.request.AdapterID, At: c.now}
}

// treeOf returns the worktree that the agent works in. That may be a linked
// worktree of the project, which has its own handoff.
func treeOf(facts contract.Facts) string {
	tree, repo := clientkit.Locate(facts.ProjectDir)
	if facts.Cwd != "" && facts.Cwd != facts.ProjectDir {
		if moved, movedRepo := clientkit.Locate(facts.Cwd); movedRepo == repo {
			return moved
		}
	}
	return tree
}

// key stands for an id from outside, which may be of any length.
func key(id string) string { return contract.Digest(id)[len("sha256:"):][:16] }
