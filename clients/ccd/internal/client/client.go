// Package client answers Lifeloop's events: it records turns and tool calls, asks for a note
// under pressure, and returns the handoff to a new context.
package client

import (
	"cmp"
	_ "embed" // for the profile
	"errors"
	"slices"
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
	change := func(h *handoff.Handoff) error {
		if err := c.takeNotes(h, incoming); err != nil {
			return err
		}
		if step != nil && step(h) {
			due = h
		}
		return nil
	}
	if err := store.Update(change); err != nil {
		if len(incoming) > 0 || !c.answerUnsaved(store, change) || due == nil && !c.instructs() {
			return err
		}
		c.warn("not_saved", "the handoff could be read but not written: %v", err)
	}
	if due != nil {
		c.handOver(due) // runs git, so not under the lock
	}
	return nil
}

// answerUnsaved answers from a store that cannot be written, as on a full disk.
// It reports whether the store could be read.
func (c *call) answerUnsaved(store *handoff.Store, change func(*handoff.Handoff) error) bool {
	c.payloads = nil
	h, err := store.Load()
	if err != nil || change(h) != nil {
		return false
	}
	c.payloads = slices.DeleteFunc(c.payloads, func(p contract.PayloadEnvelope) bool { return p.PayloadID == "ccd."+summarySaved })
	return true
}

// appendTurn is the short way to take an event, where there is only a prompt, a
// tool call or a reply to record. It reports whether that was so.
func (c *call) appendTurn(store *handoff.Store) (done bool, err error) {
	switch c.request.Event {
	case contract.EventFrameOpening:
		return store.Append(c.opened())
	case contract.EventToolCalled:
		if entry, ok := c.toolEntry(); ok {
			return store.Append(entry)
		}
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
	if c.request.Event == contract.EventToolCalled {
		return c.toolStep()
	}
	if c.inSubagent() {
		return nil // a subagent's work reaches the main agent's reply
	}
	switch c.request.Event {
	case contract.EventSessionStarted:
		return c.sessionStarted
	case contract.EventContextCompacting:
		return c.compacting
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

func (c *call) inSubagent() bool {
	return c.request.FrameContext != nil && c.request.FrameContext.FrameClass == contract.FrameSubcall
}

func (c *call) sessionStarted(h *handoff.Handoff) bool {
	h.Join(c.session, worktree.Branch(c.tree))
	session := h.Session(c.session)
	if session.Current && c.facts.Source == contract.SourceResume {
		return false // its own history holds it all
	}
	session.Current, session.StartedIn = true, key(c.request.InvocationID)
	return true
}

func (c *call) compacting(h *handoff.Handoff) bool {
	h.Compacting(c.session, c.facts.TranscriptPath)
	c.audit(auditRecord{Action: stateSaved})
	return false
}

func (c *call) compacted(h *handoff.Handoff) bool {
	if h.AddSummary(c.now, c.session, c.facts.Message) {
		c.audit(auditRecord{Action: summarySaved})
	}
	session := h.Session(c.session)
	session.Current, session.NoteRequest = true, ""
	// One hook call can both resume a session and report its compaction.
	return session.StartedIn != key(c.request.InvocationID)
}

// pressureObserved asks at once if it can. If not, the next frame's opening does.
func (c *call) pressureObserved(h *handoff.Handoff) bool {
	session := h.Session(c.session)
	session.NoteRequest = cmp.Or(session.NoteRequest, handoff.NoteDue)
	switch {
	case c.request.SchemaVersion == string(contract.WireV02):
		// Nothing can be injected at this event.
	case h.InTurn(c.session):
		c.askForNote(session, contract.PlacementToolResult, contract.PlacementPrePromptFrame)
	default:
		c.askForNote(session, contract.PlacementPrePromptFrame, contract.PlacementToolResult)
	}
	return false
}

func (c *call) frameOpening(h *handoff.Handoff) bool {
	h.Apply(c.opened())
	c.askForNote(h.Session(c.session), contract.PlacementPrePromptFrame)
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
	return handoff.Opened(turn, worktree.Branch(c.tree), c.facts.TranscriptPath)
}

func (c *call) closed(reply string) handoff.Entry {
	turn := c.turn()
	turn.Reply, turn.Outcome = reply, string(c.facts.Outcome)
	return handoff.Closed(turn, worktree.Branch(c.tree), c.facts.TranscriptPath)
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
