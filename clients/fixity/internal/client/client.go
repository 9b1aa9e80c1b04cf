// Package client is Fixity's side of the callback protocol: it learns from an
// event, and answers with the signals that the model does not have yet.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	clientID       = "fixity"
	kindExperience = "fixity.experience"
	kindSignal     = "fixity.context_signal"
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
	lessons  []lesson
	warnings []contract.Warning
	// degraded means that a payload could not be read.
	degraded bool
}

// Handle answers one event.
func Handle(envelope *contract.DispatchEnvelope, now time.Time) (*contract.CallbackResponse, error) {
	c, err := newCall(envelope, now)
	if err != nil {
		return nil, &router.Error{Class: contract.FailureInvalidRequest, Err: err}
	}
	dir, err := StoreDir(cmp.Or(c.facts.RepoDir, c.facts.ProjectDir, "."))
	if err != nil {
		return nil, err
	}
	// Most calls change nothing, and so need no lock.
	if len(c.lessons) == 0 {
		store, err := memory.Open(dir)
		if err != nil {
			return nil, err
		}
		if body, err := c.apply(store); err != nil || !store.Changed() {
			return c.response(body), err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), LockWait)
	defer cancel()
	var body string
	err = memory.Update(ctx, dir, func(store *memory.Store) (err error) {
		body, err = c.apply(store)
		return err
	})
	return c.response(body), err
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
	c.readTurn()
	for i := range envelope.Payloads {
		c.readPayload(&envelope.Payloads[i])
	}
	return c, nil
}

// apply learns the call's lessons, and returns what to tell the model, or "".
func (c *call) apply(store *memory.Store) (string, error) {
	// A subagent has a context of its own, and a nameless session has no past.
	tracked := c.request.HarnessSessionID != "" && !c.inSubagent()
	var before memory.Session
	if tracked {
		var err error
		if before, err = store.Session(memory.Digest(c.request.AdapterID, c.request.HarnessSessionID)); err != nil {
			return "", err
		}
	}
	session := before
	session.Told = slices.Clone(before.Told)
	if c.startsContext() && c.facts.Source != contract.SourceResume {
		session.Told = nil
	}
	if err := c.learn(store, &session); err != nil {
		return "", err
	}
	// New standing context would replace what a resumed session has, so its news
	// waits for the first frame.
	if c.facts.Source == contract.SourceResume && len(session.Told) > 0 && len(c.lessons) == 0 {
		return "", nil
	}
	body, err := c.tell(store, &session)
	if err != nil || !tracked || reflect.DeepEqual(session, before) {
		return body, err
	}
	session.Last = c.now.Unix()
	return body, store.PutSession(session)
}

func (c *call) response(body string) *contract.CallbackResponse {
	response := contract.NewResponse()
	if body != "" {
		placements := []contract.Placement{contract.PlacementPrePromptFrame}
		if c.startsContext() {
			placements = slices.Insert(placements, 0, contract.PlacementDeveloperEquivalentFrame)
		}
		response = contract.NewResponse(contract.NewPayload(clientID, "fixity-"+memory.Digest(body), kindSignal, body, placements...))
	}
	if c.degraded {
		response.Status = contract.StatusDegraded
	}
	response.Warnings = c.warnings
	return response
}

func (c *call) startsContext() bool {
	event := c.request.Event
	return event == contract.EventSessionStarting || event == contract.EventSessionStarted || event == contract.EventContextCompacted
}

func (c *call) opensFrame() bool {
	return c.request.Event == contract.EventFrameOpening || c.request.Event == contract.EventFrameOpened
}

func (c *call) inSubagent() bool {
	return c.request.FrameContext != nil && c.request.FrameContext.FrameClass == contract.FrameSubcall
}

// fromUser reports whether the call brings a prompt that the user typed.
func (c *call) fromUser() bool {
	return c.opensFrame() && !c.inSubagent() && cmp.Or(c.facts.PromptOrigin, contract.OriginUser) == contract.OriginUser
}
