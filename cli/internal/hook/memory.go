package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

const (
	memoryVersion = 1
	// repeatWindow is how far apart two installs of a profile can get one call.
	repeatWindow = 10 * time.Second
)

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

type lastCall struct {
	Input string `json:"input"`
	// Entry tells apart the installs of one profile.
	Entry          string `json:"entry"`
	TranscriptSize int64  `json:"transcript_size,omitempty"`
	AtMS           int64  `json:"at_ms"`
}

// repeats reports whether a call is the last one over again. From the same
// entry, the same input is new if the session has moved on since.
func (l lastCall) repeats(last lastCall) bool {
	apart := (time.Duration(l.AtMS-last.AtMS) * time.Millisecond).Abs()
	return l.Input == last.Input && apart < repeatWindow && (l.Entry != last.Entry || l.TranscriptSize == last.TranscriptSize)
}

// advance returns the call's events. Without stored state, they are those of a
// session seen for the first time, so that delivery goes on.
func (c *call) advance() []session.Event {
	c.transcript = statTranscript(c.native.Transcript)
	c.usage = func() *harness.Usage { return nil }
	c.remembered = true
	var events []session.Event
	c.remember(func(m *memory) { events = c.step(m) })
	if c.native.Child != "" && c.remembered {
		_, err := c.update(c.native.Child, func(m *memory) { m.Stream.Subordinate = true })
		c.trace.log("child session", "id", c.native.Child, "error", err)
	}
	return events
}

func (c *call) step(m *memory) []session.Event {
	this := lastCall{c.digest, session.Fingerprint(c.Profile), c.transcript.size, c.started.UnixMilli()}
	if this.repeats(m.Last) {
		c.trace.log("repeat of the last call")
		// A harness that forgets asks again for a retry, and needs the same answer.
		c.hook.Injects = c.hook.Injects && c.Adapter.Forgets && this.Entry == m.Last.Entry
		return nil
	}
	m.Last = this
	if m.Stream.Subordinate {
		c.hook.Injects = false
		return nil
	}
	signals, moment := c.native.Signals, session.Moment{}
	if !c.inSubcall() {
		if frame := c.native.UsageFrame; frame != "" && !m.Stream.IsTop(frame) {
			c.native.Usage = nil
		}
		read := sync.OnceValue(m.Gauge.observe(c, m.Stream.Compaction))
		c.usage = func() *harness.Usage { return read().Usage }
		if i := slices.IndexFunc(signals, func(s session.Signal) bool { return s.Kind == session.Close }); i >= 0 && read().Reply != "" {
			signals[i].Reply = read().Reply
		}
		if c.watchesContext() && read().Compaction != "" {
			signals = slices.Insert(slices.Clone(signals), 0, session.Signal{Kind: session.Compacted, ID: read().Compaction})
		}
		moment = session.Moment{Injects: c.hook.Injects, Pressure: c.underPressure()}
	}
	before := m.Stream
	events := m.Stream.Advance(signals, moment)
	if m.Stream.Resets != before.Resets || m.Stream.PendingCompactions > 0 || slices.ContainsFunc(events, dropsContext) {
		m.Standing, m.Owed = nil, false
	}
	if m.Stream.Resets != before.Resets {
		m.Gauge, m.Noticed = gauge{}, nil
	}
	return events
}

// inSubcall reports whether the call is a subagent's, with a context of its own.
func (c *call) inSubcall() bool {
	return slices.ContainsFunc(c.native.Signals, func(s session.Signal) bool { return s.Subcall })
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
