// Package client is Fixity's side of the callback protocol: it learns from an
// event, and answers with the signals that the model does not have yet.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/turn"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	clientID        = "fixity"
	kindExperience  = "fixity.experience"
	kindSignal      = "fixity.context_signal"
	kindInstruction = "fixity.instruction"
	kindNotice      = "fixity.notice"
)

// LockWait bounds the wait for another session. It is inside the profile's timeout.
const LockWait = 4 * time.Second

// StoreDir returns the folder of the store for the project that holds dir. All
// the worktrees of a repository share one.
func StoreDir(dir string) (string, error) {
	_, repo := clientkit.Locate(dir)
	return clientkit.Dir(clientID, repo)
}

// A call is one event, with what was noticed in it.
type call struct {
	request *contract.CallbackRequest
	facts   contract.Facts
	now     time.Time
	// budgeted is false if the host states no budget, as by hand under `event invoke`.
	budgeted bool
	// findings are the changes that the event makes to the store.
	findings []finding
	warnings []contract.Warning
	degraded bool
	// readOnly means that nothing can be saved.
	readOnly bool
	// taught means that the reply ends with a lesson.
	taught bool
}

// A finding changes the store, and may add a notice to the answer.
type finding func(*memory.Store, *answer) error

// Handle answers one event.
func Handle(envelope *contract.DispatchEnvelope, now time.Time) (*contract.CallbackResponse, error) {
	c, err := newCall(envelope, now)
	if err != nil {
		return nil, &router.Error{Class: contract.FailureInvalidRequest, Err: err}
	}
	dir, err := StoreDir(cmp.Or(c.facts.RepoDir, c.facts.ProjectDir, "."))
	if err != nil {
		c.cannotSave(err)
		return c.response(answer{}), nil
	}
	if err := c.follow(turn.Open(dir, c.sessionKey())); err != nil {
		c.cannotSave(err)
	}
	if len(c.findings) == 0 && !c.tells() && !c.startsContext() && !c.notifiesOutdated() {
		return c.response(answer{}), nil
	}
	said, err := c.consult(dir)
	return c.response(said), err
}

// consult applies the call to the store. If that cannot be saved, it still
// returns what the store has to tell.
func (c *call) consult(dir string) (said answer, err error) {
	// Most calls change nothing, and so need no lock.
	if len(c.findings) == 0 {
		store, err := memory.Open(dir)
		if err != nil {
			return answer{}, err
		}
		if said, err := c.apply(store); err != nil || !store.Changed() {
			return said, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), LockWait)
	defer cancel()
	var unreadable error
	err = memory.Update(ctx, dir, func(store *memory.Store) error {
		said, unreadable = c.apply(store)
		return unreadable
	})
	if err == nil || unreadable != nil {
		return said, err
	}
	c.cannotSave(err)
	c.findings = nil
	store, err := memory.Open(dir)
	if err != nil {
		return answer{}, err
	}
	return c.apply(store)
}

func (c *call) cannotSave(err error) {
	if !c.readOnly {
		c.warn("state_unwritable", "Fixity learns nothing until its state can be written: "+err.Error())
	}
	c.readOnly, c.degraded = true, true
}

func (c *call) warn(code, message string) {
	c.warnings = append(c.warnings, contract.Warning{Code: code, Message: message})
}

func newCall(envelope *contract.DispatchEnvelope, now time.Time) (*call, error) {
	c := &call{request: &envelope.Request, now: now}
	if len(c.request.Metadata) > 0 {
		var facts struct {
			contract.Facts
			BudgetBytes *uint64 `json:"budget_bytes"`
		}
		if err := json.Unmarshal(c.request.Metadata, &facts); err != nil {
			return nil, fmt.Errorf("request metadata: %w", err)
		}
		c.facts, c.budgeted = facts.Facts, facts.BudgetBytes != nil
		if c.budgeted {
			c.facts.BudgetBytes = *facts.BudgetBytes
		}
	}
	if !c.budgeted && (c.startsContext() || c.opensFrame() || len(envelope.Payloads) > 0) {
		c.facts.BudgetBytes = maxBody
	}
	c.readPrompt()
	c.readReceipt()
	for i := range envelope.Payloads {
		c.readPayload(&envelope.Payloads[i])
	}
	return c, nil
}

// apply stores the call's findings, and returns what to say.
func (c *call) apply(store *memory.Store) (said answer, err error) {
	for _, record := range c.findings {
		if err := record(store, &said); err != nil {
			return answer{}, err
		}
	}
	if c.notifiesOutdated() {
		if err := c.remind(store, func(line string) bool { said.notify("outdated", line); return true }); err != nil {
			return answer{}, err
		}
	}
	if !c.tells() && !c.startsContext() {
		return said, nil
	}
	var before memory.Session
	if c.tracked() {
		if before, err = store.Session(c.sessionKey()); err != nil {
			return answer{}, err
		}
	}
	session := before
	resumes := c.facts.Source == contract.SourceResume
	if c.startsContext() && !resumes {
		session.Told, session.Instructed = nil, false
	}
	// New standing context would replace what a resumed session has, so its news
	// waits for the first frame.
	if resumes && (len(session.Told) > 0 || session.Instructed) && len(c.findings) == 0 {
		return said, nil
	}
	if err := c.tell(store, &session, &said); err != nil || !c.tracked() || reflect.DeepEqual(session, before) {
		return said, err
	}
	session.Last = c.now.Unix()
	return said, store.PutSession(session)
}

func (c *call) sessionKey() string {
	return memory.Digest(c.request.AdapterID, c.request.HarnessSessionID)
}

// tracked reports whether the call is in a context that Fixity keeps a record of.
// A subagent has a context of its own, and a nameless session has no past.
func (c *call) tracked() bool { return c.request.HarnessSessionID != "" && !c.inSubagent() }

// tells reports whether this is a moment to give the model signals.
func (c *call) tells() bool { return c.facts.BudgetBytes > 0 && c.facts.Tool == nil }

func (c *call) startsContext() bool {
	event := c.request.Event
	return event == contract.EventSessionStarting || event == contract.EventSessionStarted || event == contract.EventContextCompacted
}

func (c *call) opensFrame() bool {
	return c.request.Event == contract.EventFrameOpening || c.request.Event == contract.EventFrameOpened
}

func (c *call) endsFrame() bool {
	return c.request.Event == contract.EventFrameEnding || c.request.Event == contract.EventFrameEnded
}

func (c *call) inSubagent() bool {
	return c.request.FrameContext != nil && c.request.FrameContext.FrameClass == contract.FrameSubcall
}

// fromUser reports whether the call brings a prompt that the user typed.
func (c *call) fromUser() bool {
	return c.opensFrame() && !c.inSubagent() && cmp.Or(c.facts.PromptOrigin, contract.OriginUser) == contract.OriginUser
}
