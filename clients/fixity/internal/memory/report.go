package memory

import (
	"cmp"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/retry"
)

// ID returns the id that a report of this kind is stored under.
func ID(kind Kind, report notice.Report) string { return idOf(string(kind), report.Topic) }

// Report counts an error, a fix or a reference. For an error, fix is what mended it, if that is known.
func (s *Store) Report(kind Kind, report notice.Report, fix string, seen Occurrence) error {
	id := ID(kind, report)
	signal, _, err := s.signals.get(id)
	if err != nil {
		return err
	}
	signal.ID, signal.Kind, signal.Text, signal.Fix = id, kind, report.Text, cmp.Or(fix, signal.Fix)
	return s.Repeat(signal, seen)
}

// FromRetry returns the signal of a fix that was seen to work, not yet counted.
func FromRetry(fix retry.Fix) Signal {
	text := fmt.Sprintf("`%s` failed, and `%s` worked", fix.Failed, fix.Worked)
	return Signal{ID: idOf("retry", notice.Topic(fix.Change)), Kind: Fix, Text: text, Fix: fix.Worked}
}

// Retried counts a fix that was seen to work. Its latest commands stand.
func (s *Store) Retried(fix retry.Fix, seen Occurrence) error {
	latest := FromRetry(fix)
	signal, _, err := s.signals.get(latest.ID)
	if err != nil {
		return err
	}
	signal.ID, signal.Kind, signal.Text, signal.Fix = latest.ID, latest.Kind, latest.Text, latest.Fix
	return s.Repeat(signal, seen)
}
