package hook

import (
	"slices"
	"sync"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// repeatWindow is how far apart two installs of a profile can get one call.
const repeatWindow = 10 * time.Second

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
		if c.Adapter.ReadsEvents {
			signals = amend(signals, read())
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

// amend adds to a call's signals what only the transcript shows.
func amend(signals []session.Signal, reading harness.Reading) (amended []session.Signal) {
	if reading.Compaction != "" {
		amended = append(amended, session.Signal{Kind: session.Compacted, ID: reading.Compaction})
	}
	for _, signal := range signals {
		if signal.Kind == session.Close && reading.Reply != "" {
			signal.Reply = reading.Reply
		}
		amended = append(amended, signal)
	}
	return amended
}
