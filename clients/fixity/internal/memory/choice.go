package memory

import (
	"cmp"
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

// An alias leads from the id that a topic would have to the signal that holds
// it. "Use pnpm, not npm" is stored once, and found from either half.
type alias struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	Last int64  `json:"last"`
}

func (a alias) key() string    { return a.Name }
func (a alias) valid() bool    { return a.Name != "" && a.ID != "" }
func (a alias) worth() float64 { return float64(a.Last) }

func namesOf(want, avoid notice.Topic) []string {
	var names []string
	if want != "" {
		names = append(names, idOf("want", want))
	}
	if avoid != "" {
		names = append(names, idOf("avoid", avoid))
	}
	return names
}

// choose removes the corrections that a choice of tool reverses, and returns its
// signal, counted and not yet stored.
func (s *Store) choose(c notice.Correction, seen Occurrence) (Signal, error) {
	if err := s.reverse(c); err != nil {
		return Signal{}, err
	}
	names := namesOf(c.Want, c.Avoid)
	same, err := s.resolve(names)
	if err != nil {
		return Signal{}, err
	}
	same = slices.DeleteFunc(same, func(other Signal) bool { return other.Candidate })
	signal := Signal{ID: names[0], Kind: Correction}
	if len(same) > 0 {
		signal = same[0]
	}
	// "We use pnpm" and "stop using npm" turn out to be one.
	for _, other := range same[min(1, len(same)):] {
		signal.Count, signal.First = signal.Count+other.Count, min(signal.First, other.First)
		signal.Recent = append(other.Recent, signal.Recent...)
		slices.SortStableFunc(signal.Recent, func(a, b Occurrence) int { return cmp.Compare(a.At, b.At) })
		signal.Stated = signal.Stated || other.Stated
		if err := s.Forget(other.ID); err != nil {
			return Signal{}, err
		}
	}
	seen.Text = c.Text
	signal.count(seen)
	// The latest words stand, unless they say less. The topics are always those
	// of the words, so that reversing either half removes them.
	if len(names) >= len(namesOf(signal.Want, signal.Avoid)) {
		signal.Text, signal.Want, signal.Avoid = c.Text, c.Want, c.Avoid
	}
	return signal, s.link(c, signal.ID, seen.At)
}

// link leads each half of a choice to the signal that holds it.
func (s *Store) link(c notice.Correction, id string, at int64) error {
	for _, name := range namesOf(c.Want, c.Avoid) {
		if name != id {
			if _, err := s.aliases.put(alias{name, id, at}); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve returns the signals that go by any of the names.
func (s *Store) resolve(names []string) ([]Signal, error) {
	var found []Signal
	for _, name := range names {
		link, _, err := s.aliases.get(name)
		if err != nil {
			return nil, err
		}
		for _, id := range slices.Compact([]string{cmp.Or(link.ID, name), name}) {
			signal, ok, err := s.signals.get(id)
			if err != nil {
				return nil, err
			}
			if ok && !slices.ContainsFunc(found, func(other Signal) bool { return other.ID == id }) {
				found = append(found, signal)
			}
		}
	}
	return found, nil
}

func (s *Store) reverse(c notice.Correction) error {
	names := append(namesOf(c.Avoid, c.Want), namesOf("", c.Avoid)...)
	for _, rival := range c.Want.Rivals() {
		names = append(names, idOf("want", rival))
	}
	candidates, err := s.resolve(names)
	if err != nil {
		return err
	}
	// An alias may have been pushed out, so what is being told is looked at too.
	removed := map[string]bool{}
	for _, old := range append(candidates, s.top...) {
		if !removed[old.ID] && reverses(c, old) {
			removed[old.ID] = true
			if err := s.overturn(old); err != nil {
				return err
			}
		}
	}
	return nil
}

func reverses(c notice.Correction, old Signal) bool {
	opposes := func(now, then notice.Topic) bool { return now != "" && now == then }
	// "Use bun, not npm" after "use pnpm, not npm".
	replaces := c.Avoid != "" && c.Avoid == old.Avoid && c.Want != "" && old.Want != "" && c.Want != old.Want
	return opposes(c.Want, old.Avoid) || opposes(c.Avoid, old.Want) || replaces || slices.Contains(c.Want.Rivals(), old.Want)
}
