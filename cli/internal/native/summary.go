package native

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Shelf keeps data of one session under names. Nil data is none.
type Shelf interface {
	Keep(name string, data []byte) error
	Kept(name string) ([]byte, error)
}

// A Summary holds a compaction's summary from the hook that tells it to the one
// that raises the event. It is for a profile that [session.WantsSummary].
type Summary struct {
	Input     *Input
	ProfileID string
	Shelf     Shelf

	taken []byte
}

func (s *Summary) name() string { return s.ProfileID + "+summary" }

// owed names a summary that the client has missed. It is kept apart, so that it
// is not taken for the next compaction's.
func (s *Summary) owed() string { return s.name() + "-owed" }

func (s *Summary) signals(kinds ...session.Kind) bool {
	return slices.ContainsFunc(s.Input.Signals, func(signal session.Signal) bool {
		return !signal.Subcall && !signal.Echo && slices.Contains(kinds, signal.Kind)
	})
}

// Hold keeps the summary that the call's input tells, if any.
func (s *Summary) Hold() error {
	if s.Input.Summary == "" {
		return nil
	}
	if err := s.Shelf.Keep(s.name(), []byte(session.Cut(s.Input.Summary, contract.MaxTextBytes))); err != nil {
		return fmt.Errorf("the compaction's summary cannot be kept: %w", err)
	}
	return nil
}

// Take returns the latest summary, or "": the event is worth raising without one.
func (s *Summary) Take() (text string, err error) {
	if s.Input.adapter.Summary != nil {
		err = harness.WithTranscript(s.Input.Transcript, func(log harness.Transcript) error {
			text = s.Input.adapter.Summary(s.Input.Call, log)
			return nil
		})
	} else {
		s.taken, err = s.Shelf.Kept(s.name())
		if s.taken == nil && !s.signals(session.Compacted) {
			s.taken, err = s.Shelf.Kept(s.owed())
		}
		text = string(s.taken)
	}
	return strings.TrimSpace(text), err
}

// Clear removes a summary that the client has had, or whose compaction never came.
func (s *Summary) Clear(draft *session.Draft) {
	if s.Input.adapter.Summary != nil {
		return
	}
	// What cannot be removed goes with its session.
	if s.taken != nil || s.signals(session.Compacted) {
		if !draft.OffersAgain() {
			s.taken = nil
		}
		_ = s.Shelf.Keep(s.owed(), s.taken)
	} else if s.Input.Summary != "" || !s.signals(session.Open, session.Compacting) {
		return
	}
	_ = s.Shelf.Keep(s.name(), nil)
}
