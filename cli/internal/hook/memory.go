package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

const memoryVersion = 1

// A memory is what one profile's hook calls in one session tell the next.
// Its JSON form is a stored format.
type memory struct {
	Version int           `json:"v"`
	Stream  session.State `json:"stream"`
	Last    lastCall      `json:"last,omitzero"`
	Gauge   gauge         `json:"gauge,omitzero"`

	// Standing holds fingerprints of the standing context that the model has.
	Standing []string `json:"standing,omitempty"`
	// Owed is set while kept context has not reached the model.
	Owed bool `json:"owed,omitempty"`

	// Noticed holds the causes that the user has been told of, and Unsaid a
	// notice that waits for a hook that can show it.
	Noticed []string `json:"noticed,omitempty"`
	Unsaid  string   `json:"unsaid,omitempty"`
	// Lost counts receipts that could not be written.
	Lost int `json:"lost,omitempty"`
}

// remember applies a change to the stored memory or, once that has failed, to
// this call's copy alone.
func (c *call) remember(change func(*memory)) {
	if !c.remembered {
		change(&c.memory)
		return
	}
	changed := false
	damage, err := c.update(c.native.SessionID, func(m *memory) {
		change(m)
		c.memory, changed = *m, true
	})
	if damage != nil {
		c.faults = append(c.faults, stateFault(fmt.Errorf("it was damaged, and has been started afresh: %w", damage)))
	}
	if err != nil {
		c.remembered = false
		c.faults = append(c.faults, stateFault(err))
		if !changed {
			change(&c.memory)
		}
	}
}

func (c *call) update(sessionID string, change func(*memory)) (damage, err error) {
	ctx, cancel := c.lockContext()
	defer cancel()
	err = c.Store.Session(c.Adapter.ID, sessionID).Update(ctx, c.profile.ID, func(stored []byte) ([]byte, error) {
		var m memory
		if len(stored) > 0 {
			damage = json.Unmarshal(stored, &m)
		}
		if m.Version > memoryVersion {
			damage = nil
			return nil, ledger.ErrNewer
		}
		if damage != nil {
			m = memory{}
		}
		m.Version = memoryVersion
		change(&m)
		return json.Marshal(&m)
	})
	return damage, err
}

// lockContext bounds the wait for a lock, so that the call ends inside the
// margin that the rendered timeout leaves after the client's deadline.
func (c *call) lockContext() (context.Context, context.CancelFunc) {
	const least, most, margin = 10 * time.Millisecond, 2 * time.Second, 600 * time.Millisecond
	left := time.Until(cmp.Or(c.deadline, c.started).Add(margin))
	return context.WithTimeout(context.Background(), max(least, min(most, left/2)))
}
