package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// FormatVersion is the version of a stored [State], and of stored [Kept] context.
const FormatVersion = 1

// A State is what one profile's hook calls in one session tell the next. The
// zero value is a session that has not been seen. Its JSON form is a stored
// format.
type State struct {
	Version int         `json:"v"`
	Stream  Stream      `json:"stream"`
	Last    callSummary `json:"last,omitzero"`
	Gauge   gauge       `json:"gauge,omitzero"`
	Missed  missed      `json:"missed,omitzero"`
	standing
	notices
	// Transcript is where the main thread's transcript was last seen.
	Transcript string `json:"transcript,omitempty"`
	// Lost counts receipts that could not be written.
	Lost int `json:"lost,omitempty"`
}

// ErrNewer is the error of a state that is to be left as it is.
var ErrNewer = errors.New("a later version of Lifeloop stored it")

// ReadState decodes a stored state, which may be empty. With an error, it returns
// that of a session that has not been seen.
func ReadState(stored []byte) (state State, err error) {
	if len(stored) > 0 {
		err = json.Unmarshal(stored, &state)
	}
	switch {
	case state.Version > FormatVersion:
		state, err = State{}, ErrNewer
	case err != nil:
		state, err = State{}, fmt.Errorf("it was damaged, and has been started afresh: %w", err)
	}
	state.Version = FormatVersion
	return state, err
}

// Sources are what the rules may have to read, which most calls never do.
type Sources struct {
	// Read examines the transcript's tail. It is called at most once.
	Read func(Position) Reading
	// History is nil where the harness does not show it.
	History History
	// Kept returns the stored context, which has no version if there is none.
	Kept func() Kept
	// Summary returns the harness's of the latest compaction. It is nil if unwanted.
	Summary func() string
}

// Step takes in one native call, and plans its answer. The plan goes on using
// the sources.
func (s *State) Step(call Call, sources Sources) *Plan {
	plan := &Plan{call: call, sources: sources, usage: func() *Usage { return nil }}
	this, last := call.summary(), s.Last
	switch {
	case !call.decides() && this.repeats(last, call.mayRecur()):
		// A harness that forgets asks again for a retry, and needs the same answer.
		retry := call.Channel.Forgets && this.Entry == last.Entry
		plan.call.Channel.Injects = call.Channel.Injects && retry
		if this.Entry != last.Entry && last.Purpose != "" && this.Purpose != last.Purpose {
			plan.faults = []Fault{conflictFault(call.Entry)}
		}
	case s.Stream.Subordinate:
		s.Last = this
		plan.call.Channel.Injects = false
	default:
		s.Last = this
		s.advance(plan)
	}
	plan.state = *s
	return plan
}

func (s *State) advance(plan *Plan) {
	call := &plan.call
	signals, moment := call.Signals, Moment{}
	if !call.inSubcall() {
		signals, moment = s.observe(plan)
	}
	moment.NamesPrompts = call.Profile.Subscribes(contract.EventAttentionNeeded)
	resets := s.Stream.Resets
	plan.Events = s.Stream.Advance(signals, moment)
	wasReset := s.Stream.Resets != resets
	compacted := s.Stream.PendingCompactions > 0
	if wasReset || compacted || slices.ContainsFunc(plan.Events, Event.dropsContext) {
		if s.Unlogged {
			plan.unlogged = s.Given
		}
		s.standing, s.Missed = standing{}, missed{}
	}
	if wasReset {
		s.Gauge, s.Causes = gauge{}, nil
	}
	if !call.inSubcall() {
		plan.confirmed = s.checkHistory(plan)
		plan.state = *s
		s.Missed.offerAgain(plan)
		plan.addSummary()
	}
	plan.continuesLeft = s.Stream.reserveContinue(plan.Events, call)
}

// observe takes in what a call of the main thread shows of the model's context.
func (s *State) observe(plan *Plan) ([]Signal, Moment) {
	call := &plan.call
	if call.Transcript != "" && call.Transcript != s.Transcript {
		if s.Transcript != "" {
			s.Gauge.Position = Position{}
		}
		s.Transcript = call.Transcript
	}
	signals, moment := call.Signals, Moment{Injects: call.Channel.Injects}
	reading := s.Gauge.observe(call, &s.Stream, plan.sources.Read)
	plan.usage = func() *Usage { return reading().Usage }
	if call.EventsInTranscript {
		signals = reading().amend(signals)
	}
	judged := call.Profile.Subscribes(contract.EventContextPressureObserved)
	if judged {
		moment.Pressure, plan.faults = pressureOf(plan.usage(), call)
		plan.faults = append(settingsFaults(call.Usage, plan.usage()), plan.faults...)
	}
	if (judged || call.EventsInTranscript) && reading().Fault != nil {
		plan.faults = append(plan.faults, transcriptFault(pressureCapability, reading().Fault))
	}
	return signals, moment
}

// A Settlement is what has come of a draft since the last one.
type Settlement struct {
	// answered is nil once the answer's fate has been settled.
	answered   *Draft
	notices    []notice
	lossChange int
}

// Settlement returns what the stored state has yet to take in, and whether that
// is anything. The first is due once the answer is written.
func (d *Draft) Settlement() (next Settlement, needed bool) {
	next = Settlement{notices: d.notices, lossChange: d.lossChange}
	if !d.settled {
		next.answered = d
	}
	d.settled, d.notices, d.lossChange = true, nil, 0
	return next, d.plan.state.Settle(next)
}

// Settle takes in a settlement, and reports whether that changed anything.
func (s *State) Settle(next Settlement) (changed bool) {
	var unshown []string
	if draft := next.answered; draft != nil {
		changed = s.Stream.settleDirective(draft)
		changed = s.standing.settle(draft) || changed
		changed = s.Missed.settle(draft) || changed
		if !draft.written {
			unshown = draft.noticeLines
		}
	}
	s.Lost = max(0, s.Lost+next.lossChange)
	return s.notices.settle(next.notices, unshown) || changed || next.lossChange != 0
}

// A Plan is what one hook call has to do.
type Plan struct {
	// Events are all that the call raises, whether or not the client subscribes.
	Events []Event

	call    Call
	state   State // as this call last saw it
	usage   func() *Usage
	faults  []Fault
	sources Sources
	// confirmed is set where the history holds the standing context.
	confirmed bool
	// unlogged is the standing context that this call ended before a turn had logged it.
	unlogged []string
	// continuesLeft are the turn's. If there are any, one is reserved for this call.
	continuesLeft uint64
}

// reachesMainThread reports whether the answer can add to the main agent's context.
func (p *Plan) reachesMainThread() bool { return p.call.Channel.Injects && !p.call.inSubcall() }
