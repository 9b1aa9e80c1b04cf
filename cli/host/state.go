package host

import (
	"encoding/json"
	"errors"

	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// States holds the state to store for each session id that a call has changed:
// its own, and on some harnesses that of a subagent which it announces. A
// session that it does not list, as after a skipped call, keeps the state that it had.
//
// A state is opaque, and later versions of this package read it. It can hold
// payloads and a summary of the conversation, so store it for its owner only. One
// that is damaged is started afresh, and one from a later version is left out.
// Both raise capability.degraded.
type States map[string][]byte

// A memory is one session's state. It is stored as the hook's own state, with
// what the hook keeps in other files added under one key. The state's version covers it all.
type memory struct {
	state session.State
	extras
	faults []session.Fault
	newer  bool
}

type extras struct {
	Context session.Kept `json:"context,omitzero"`
	Shelf   shelf        `json:"shelf,omitempty"`
}

type stored struct {
	session.State
	Extras extras `json:"host,omitzero"`
}

func recall(data []byte) *memory {
	state, err := session.ReadState(data)
	var whole stored
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &whole)
		if whole.Extras.Context.Version > session.FormatVersion {
			state, err = session.State{}, session.ErrNewer
		}
	}
	m := &memory{state: state, extras: whole.Extras, newer: errors.Is(err, session.ErrNewer)}
	if err != nil {
		m.extras, m.faults = extras{}, []session.Fault{session.StateFault(err)}
	}
	if m.Shelf == nil {
		m.Shelf = shelf{}
	}
	return m
}

// settle takes in what came of an answer.
func (m *memory) settle(draft *session.Draft) {
	if kept, replace := draft.Keep(); replace && kept.Empty() {
		m.Context = session.Kept{}
	} else if replace {
		m.Context = kept
	}
	if next, needed := draft.Settlement(); needed {
		m.state.Settle(next)
	}
}

func (m *memory) states(in *native.Input) States {
	if m.newer {
		return nil
	}
	states := States{in.SessionID: m.encode()}
	if in.Child != "" {
		child := recall(nil)
		child.state.Stream.Subordinate = true
		states[in.Child] = child.encode()
	}
	return states
}

func (m *memory) encode() []byte {
	data, _ := json.Marshal(stored{m.state, m.extras}) // the payloads have been validated
	return data
}

// A shelf implements [native.Shelf].
type shelf map[string][]byte

func (s shelf) Kept(name string) ([]byte, error) { return s[name], nil }

func (s shelf) Keep(name string, data []byte) error {
	if s[name] = data; data == nil {
		delete(s, name)
	}
	return nil
}
