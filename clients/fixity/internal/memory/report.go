package memory

import "github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"

// ID returns the id that a report of this kind is stored under.
func ID(kind Kind, report notice.Report) string { return idOf(string(kind), report.Topic) }

// Report counts an error, a fix or a reference.
func (s *Store) Report(kind Kind, report notice.Report, seen Occurrence) error {
	id := ID(kind, report)
	signal, _, err := s.signals.get(id)
	if err != nil {
		return err
	}
	signal.ID, signal.Kind, signal.Text, seen.Text = id, kind, report.Text, report.Text
	if !signal.count(seen) {
		return nil
	}
	return s.put(signal)
}

// SetFix records what mended an error, if it is still stored. An empty fix
// takes the last one back.
func (s *Store) SetFix(errorID, fix string) error {
	signal, ok, err := s.signals.get(errorID)
	if !ok || signal.Fix == fix {
		return err
	}
	signal.Fix = fix
	return s.put(signal)
}

// Retract takes back the last occurrence of a signal, if it is still stored.
func (s *Store) Retract(id string) error {
	signal, ok, err := s.signals.get(id)
	if !ok {
		return err
	}
	if signal.Count == 1 {
		return s.Forget(id)
	}
	signal.Count--
	signal.Recent = signal.Recent[:max(0, len(signal.Recent)-1)]
	if n := len(signal.Recent); n > 0 {
		signal.Last, signal.Text = signal.Recent[n-1].At, signal.Recent[n-1].Text
	}
	return s.put(signal)
}
