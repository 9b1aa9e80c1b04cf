package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

// A Kind is what a signal records.
type Kind string

// The kinds, in the order in which they are told.
const (
	Correction Kind = "correction"
	Error      Kind = "error"
	Fix        Kind = "fix"
	Reference  Kind = "reference" // a body_ref: noted, and never told
)

func (k Kind) order() int { return slices.Index([]Kind{Correction, Error, Fix, Reference}, k) }

const (
	maxRecent = 5
	// halfLife is the age at which a signal ranks with one of half its count.
	halfLife = 30 * 24 * time.Hour
	// staleAfter is when an error or a fix is taken to be over. A correction
	// never is: one that works stops recurring.
	staleAfter = 30 * 24 * time.Hour
)

// A Signal is something that was said, and how often.
type Signal struct {
	ID    string       `json:"id"`
	Kind  Kind         `json:"kind"`
	Text  string       `json:"text"`
	Want  notice.Topic `json:"want,omitempty"`
	Avoid notice.Topic `json:"avoid,omitempty"`
	Fix   string       `json:"fix,omitempty"` // what last mended an error, or the command that worked
	Count int          `json:"count"`
	First int64        `json:"first"` // Unix seconds
	Last  int64        `json:"last"`
	// Stated marks one that need not recur: a lesson, or what the user added or confirmed.
	Stated bool `json:"stated,omitempty"`
	// Candidate marks one from an import, which is not told until it is confirmed.
	Candidate bool `json:"candidate,omitempty"`
	// Unseen marks a lesson whose notice the harness could not show.
	Unseen bool `json:"unseen,omitempty"`
	// Recent holds the last few occurrences, oldest first.
	Recent []Occurrence `json:"recent,omitempty"`
}

// An Occurrence is one time that a signal was seen.
type Occurrence struct {
	At      int64  `json:"at"`
	Harness string `json:"harness"`
	Session string `json:"session,omitempty"`
	Source  string `json:"source"` // prompt, reply, tool, payload, history or add
	// Turn is a [Digest]. Sightings that share one are a single occurrence.
	Turn string `json:"turn"`
	Text string `json:"text"`
}

// Threshold is the count from which a signal that nobody stated is told.
const Threshold = 2

// Useful reports whether an agent could act on the signal. It cannot on an error with no fix.
func (s *Signal) Useful() bool { return s.Kind != Reference && (s.Kind != Error || s.Fix != "") }

// Recurs reports whether the signal is sure enough to tell.
func (s *Signal) Recurs() bool {
	return s.Useful() && !s.Candidate && (s.Stated || s.Count >= Threshold)
}

// Stale reports whether the signal is too old to tell.
func (s *Signal) Stale(now time.Time) bool {
	return s.Kind != Correction && !s.Stated && now.Sub(time.Unix(s.Last, 0)) > staleAfter
}

// weight is the logarithm of a count that decays with age. It orders two signals
// the same way at any time, so a stored ranking stays true.
func (s *Signal) weight() float64 {
	return math.Log2(float64(s.Count)) + float64(s.Last)/halfLife.Seconds()
}

func byRank(a, b Signal) int {
	return cmp.Or(cmp.Compare(a.Kind.order(), b.Kind.order()), cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.ID, b.ID))
}

// count adds an occurrence, unless its turn is counted already.
func (s *Signal) count(seen Occurrence) bool {
	if s.Candidate { // its history counts only if the user confirms it
		s.Candidate, s.Count, s.Recent = false, 0, nil
	}
	if slices.ContainsFunc(s.Recent, func(o Occurrence) bool { return o.Turn == seen.Turn }) {
		return false
	}
	s.Count++
	s.First, s.Last = min(cmp.Or(s.First, seen.At), seen.At), max(s.Last, seen.At)
	s.Recent = append(s.Recent[max(0, len(s.Recent)+1-maxRecent):], seen)
	return true
}

// Note adds an occurrence to a signal that is not stored yet.
func (s *Signal) Note(seen Occurrence) { s.count(seen) }

func (s Signal) key() string { return s.ID }

func (s Signal) valid() bool { return s.ID != "" && s.Kind.order() >= 0 && s.Count > 0 && s.Text != "" }

// worth decides what a full bucket drops: anything before a recurring
// correction, and what was seen once before what recurs.
func (s Signal) worth() float64 {
	const tier = 1e6 // above any weight
	switch {
	case !s.Recurs():
		return s.weight()
	case s.Kind != Correction:
		return s.weight() + tier
	default:
		return s.weight() + 2*tier
	}
}

// Digest returns a short, stable name for a list of strings.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(append([]byte(part), 0))
	}
	return hex.EncodeToString(hash.Sum(nil)[:5])
}

func idOf(class string, topic notice.Topic) string {
	return notice.IDPrefix + Digest(class, string(topic))
}
