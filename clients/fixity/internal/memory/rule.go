package memory

import (
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

// State stores a rule that is told at once, and reports whether that is news: it
// was not told before, or not in these words. A rule that says the same is
// counted again, and one that says the opposite is removed. The latest words
// stand, unless they say less and are not meant to overrule.
func (s *Store) State(rule notice.Correction, overrule bool, seen Occurrence) (signal Signal, news bool, err error) {
	all, _ := s.signals.all() // damage elsewhere need not stop this
	slices.SortFunc(all, byRank)
	if signal, err = s.match(rule, all); err != nil {
		return Signal{}, false, err
	}
	before := signal
	if isChoice(rule, signal) {
		if signal, err = s.choose(rule, seen); err != nil {
			return Signal{}, false, err
		}
	} else {
		if overrule || !signal.Recurs() || len(notice.GistOf(rule.Text)) >= len(notice.GistOf(signal.Text)) {
			signal.Text = rule.Text
		}
		seen.Text = rule.Text
		signal.count(seen)
	}
	signal.Stated = true
	return signal, !before.Recurs() || before.Text != signal.Text, s.put(signal)
}

// isChoice reports whether a rule is stored by its topics, given the signal that it matches.
func isChoice(rule notice.Correction, match Signal) bool {
	return rule.Want+rule.Avoid != "" && (match.Count == 0 || match.Want+match.Avoid != "")
}

// Correct counts a correction, which is told once it recurs. It first removes
// those that it reverses.
func (s *Store) Correct(c notice.Correction, seen Occurrence) error {
	if c.Lifts {
		return s.reverse(c)
	}
	signal, err := s.match(c, slices.Clone(s.top))
	if err != nil {
		return err
	}
	switch seen.Text = c.Text; {
	case isChoice(c, signal):
		if signal, err = s.choose(c, seen); err != nil {
			return err
		}
	case signal.count(seen) && !signal.Stated:
		signal.Text = c.Text
	}
	return s.put(signal)
}

// match returns the stored signal that says what a rule says, or a blank one to
// store it in. It removes those among the others that say the opposite, unless the
// rule is only an exception to them.
func (s *Store) match(rule notice.Correction, others []Signal) (Signal, error) {
	id, matched := RuleID(rule), false
	gist := notice.GistOf(rule.Text)
	for _, other := range others {
		if other.Kind != Correction {
			continue
		}
		switch alike, agree := gist.Compare(notice.GistOf(other.Text)); {
		case alike && !agree && !notice.Narrows(rule.Text, other.Text):
			if err := s.overturn(other); err != nil {
				return Signal{}, err
			}
		case alike && agree && !matched:
			id, matched = other.ID, true
		}
	}
	signal, _, err := s.signals.get(id)
	signal.ID, signal.Kind = id, Correction
	return signal, err
}

// overturn removes a correction that a newer one contradicts.
func (s *Store) overturn(old Signal) error {
	if old.Recurs() {
		s.overturned = append(s.overturned, old)
	}
	return s.Forget(old.ID)
}

// Overturned returns the rules that were told until their opposites were stored, in this reading.
func (s *Store) Overturned() []Signal { return s.overturned }

// RuleID returns the id that a new rule is stored under.
func RuleID(rule notice.Correction) string {
	if names := namesOf(rule.Want, rule.Avoid); len(names) > 0 {
		return names[0]
	}
	return idOf("want", notice.TopicOf(rule.Text))
}

// Repeat counts a signal again, as it stands.
func (s *Store) Repeat(signal Signal, seen Occurrence) error {
	seen.Text = signal.Text
	if !signal.count(seen) {
		return nil
	}
	return s.put(signal)
}

// SetUnseen notes whether the user has yet to hear of a signal, if it is still stored.
func (s *Store) SetUnseen(id string, unseen bool) error {
	signal, ok, err := s.signals.get(id)
	if !ok {
		return err
	}
	signal.Unseen = unseen
	return s.put(signal)
}
