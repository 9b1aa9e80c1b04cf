package hook

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A summaryShelf holds a compaction's summary from the hook that tells it to the
// one that raises the event.
type summaryShelf struct {
	*stateStore
	taken bool
}

func (s *summaryShelf) name() string { return s.profile.ID + "+summary" }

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
		var held []byte
		held, err = s.folder().Kept(s.name())
		text, s.taken = string(held), held != nil
	}
	s.trace.log("summary", "bytes", len(text), "error", err)
	return strings.TrimSpace(text)
}

// clear removes a summary that the client has had.
func (s *summaryShelf) clear(draft *session.Draft) {
	if s.taken && !draft.OffersAgain() {
		_ = s.folder().Keep(s.name(), nil) // at worst it goes with its session
	}
}
