package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A summaryShelf holds a compaction's summary from the hook that tells it to the
// one that raises the event.
type summaryShelf struct {
	*stateStore
	taken []byte
}

func (s *summaryShelf) name() string { return s.profile.ID + "+summary" }

// owed names a summary that the client has missed. It is kept apart, so that it
// is not taken for the next compaction's.
func (s *summaryShelf) owed() string { return s.name() + "-owed" }

func (s *summaryShelf) signals(kinds ...session.Kind) bool {
	return slices.ContainsFunc(s.input.Signals, func(signal session.Signal) bool {
		return !signal.Subcall && !signal.Echo && slices.Contains(kinds, signal.Kind)
	})
}

// hold keeps the summary that the call's input tells, if any.
func (s *summaryShelf) hold() {
	if s.input.Summary == "" {
		return
	}
	if err := s.folder().Keep(s.name(), []byte(session.Cut(s.input.Summary, contract.MaxTextBytes))); err != nil {
		s.fail(fmt.Errorf("the compaction's summary cannot be kept: %w", err))
	}
}

// take returns the latest summary, or "": the event is worth raising without one.
func (s *summaryShelf) take() string {
	var text string
	var err error
	if s.Adapter.Summary != nil {
		err = harness.WithTranscript(s.input.Transcript, func(log harness.Transcript) error {
			text = s.Adapter.Summary(s.input.Call, log)
			return nil
		})
	} else {
		s.taken, err = s.folder().Kept(s.name())
		if s.taken == nil && !s.signals(session.Compacted) {
			s.taken, err = s.folder().Kept(s.owed())
		}
		text = string(s.taken)
	}
	s.trace.log("summary", "bytes", len(text), "error", err)
	return strings.TrimSpace(text)
}

// clear removes a summary that the client has had, or whose compaction never came.
func (s *summaryShelf) clear(draft *session.Draft) {
	if !session.WantsSummary(s.profile) || s.Adapter.Summary != nil {
		return
	}
	// What cannot be removed goes with its session.
	if s.taken != nil || s.signals(session.Compacted) {
		if !draft.OffersAgain() {
			s.taken = nil
		}
		_ = s.folder().Keep(s.owed(), s.taken)
	} else if s.input.Summary != "" || !s.signals(session.Open, session.Compacting) {
		return
	}
	_ = s.folder().Keep(s.name(), nil)
}
