package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// A stateStore keeps one profile's state and kept context in a session's folder.
// It never fails: what goes wrong becomes a fault to report.
type stateStore struct {
	*call
	// broken is set once the state could not be read or written.
	broken bool
	// kept is the stored form of the kept context, if that was loaded or saved.
	kept   []byte
	faults []session.Fault
}

// step plans a call. Without stored state, the plan is that of a session seen
// for the first time, so that delivery goes on.
func (s *stateStore) step(call session.Call, sources session.Sources) (plan *session.Plan) {
	s.update(func(state *session.State) { plan = state.Step(call, sources) })
	if plan == nil {
		plan = new(session.State).Step(call, sources)
	}
	if child := s.input.Child; child != "" && !s.broken {
		_, err := s.updateSession(child, func(state *session.State) { state.Stream.Subordinate = true })
		s.trace.log("child session", "id", child, "error", err)
	}
	return plan
}

// takeNotices gives a draft the lines that no other call has shown.
func (s *stateStore) takeNotices(draft *session.Draft) {
	if draft.HasNotices() && !s.broken {
		s.update(func(state *session.State) { state.TakeNotices(draft) })
	}
}

// keep stores the context that later calls may have to repeat.
func (s *stateStore) keep(draft *session.Draft) {
	if kept, replace := draft.Keep(); replace {
		s.saveKept(kept)
	}
}

// settle stores what has come of a draft so far.
func (s *stateStore) settle(draft *session.Draft) {
	if next, needed := draft.Settlement(); needed && !s.broken {
		s.update(func(state *session.State) { state.Settle(next) })
	}
}

func (s *stateStore) update(change func(*session.State)) {
	damage, err := s.updateSession(s.input.SessionID, change)
	if damage != nil {
		s.fail(damage)
	}
	if err != nil {
		s.broken = true
		s.fail(err)
	}
}

func (s *stateStore) updateSession(id string, change func(*session.State)) (damage, err error) {
	ctx, cancel := s.lockContext()
	defer cancel()
	err = s.Store.Session(s.Adapter.ID, id).Update(ctx, s.profile.ID, func(stored []byte) ([]byte, error) {
		var state session.State
		if state, damage = session.ReadState(stored); errors.Is(damage, session.ErrNewer) {
			damage = nil
			return nil, ledger.ErrNewer
		}
		change(&state)
		return json.Marshal(&state)
	})
	return damage, err
}

func (s *stateStore) loadKept() (kept session.Kept) {
	var err error
	if s.kept, err = s.folder().Kept(s.profile.ID); s.kept != nil {
		err = json.Unmarshal(s.kept, &kept)
	}
	if kept.Version > session.FormatVersion {
		err = ledger.ErrNewer
	}
	if err != nil {
		s.fail(fmt.Errorf("the standing context is lost: %w", err))
		return session.Kept{}
	}
	return kept
}

func (s *stateStore) saveKept(kept session.Kept) {
	var data []byte
	if !kept.Empty() {
		data, _ = json.Marshal(kept) // the payloads have been validated
	}
	if bytes.Equal(data, s.kept) {
		return
	}
	s.kept = data
	if err := s.folder().Keep(s.profile.ID, data); err != nil {
		s.fail(fmt.Errorf("the standing context cannot be kept for the next turn: %w", err))
	}
}

func (s *stateStore) folder() ledger.Session { return s.Store.Session(s.Adapter.ID, s.input.SessionID) }

func (s *stateStore) fail(err error) { s.faults = append(s.faults, session.StateFault(err)) }

func (s *stateStore) takeFaults() []session.Fault {
	faults := s.faults
	s.faults = nil
	return faults
}

// lockContext bounds the wait for a lock, so that the call ends inside the
// margin that the rendered timeout leaves after the client's deadline.
func (c *call) lockContext() (context.Context, context.CancelFunc) {
	const least, most, margin = 10 * time.Millisecond, 2 * time.Second, 600 * time.Millisecond
	left := time.Until(c.deadline.Add(margin))
	return context.WithTimeout(context.Background(), max(least, min(most, left/2)))
}
