package memory

import (
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

// Propose stores up to limit signals as candidates, and returns those that now wait for the
// user. What is told already is left out.
func (s *Store) Propose(found []Signal, limit uint) ([]Signal, error) {
	var waiting []Signal
	for _, signal := range found {
		if uint(len(waiting)) == limit {
			break
		}
		stored, ok, err := s.signals.get(signal.ID)
		if err != nil {
			return nil, err
		}
		gist := notice.GistOf(signal.Text)
		saysIt := func(told Signal) bool {
			alike, agree := gist.Compare(notice.GistOf(told.Text))
			return told.Kind == Correction && alike && agree
		}
		if stored.Recurs() || slices.ContainsFunc(s.top, saysIt) {
			continue
		}
		if ok && !stored.Candidate {
			waiting = append(waiting, stored)
			continue
		}
		signal.Candidate = true
		if err := s.put(signal); err != nil {
			return nil, err
		}
		waiting = append(waiting, signal)
	}
	return waiting, nil
}

// Confirm has a signal told from now on, however seldom it came up.
func (s *Store) Confirm(id string, now int64) error {
	signal, err := s.Require(id)
	if err != nil {
		return err
	}
	signal.Candidate, signal.Stated, signal.Last = false, true, now
	if !signal.Recurs() {
		return fmt.Errorf("%s is neither a rule nor a fix, so it cannot be told; state a rule with `lifeloop-fixity add`", id)
	}
	if signal.Want+signal.Avoid != "" {
		choice := notice.Correction{Want: signal.Want, Avoid: signal.Avoid}
		if err := s.reverse(choice); err != nil {
			return err
		}
		if err := s.link(choice, id, now); err != nil {
			return err
		}
	}
	return s.put(signal)
}
