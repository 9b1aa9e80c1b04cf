package machine

import (
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// A Verdict is the result of a report, a predicate or a whole run.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "PASS"
	Fail         Verdict = "FAIL"
	Blocked      Verdict = "BLOCKED"      // reports only
	Inconclusive Verdict = "INCONCLUSIVE" // never a report
)

// A Run is one pass over a packet's predicates.
type Run struct {
	Packet  string   `json:"packet"` // its digest
	Results []Result `json:"results"`
	// Disturbed lists the paths that changed while the predicates ran.
	Disturbed []string `json:"disturbed,omitempty"`
}

// A Result is what one predicate showed.
type Result struct {
	Predicate string  `json:"predicate"`
	Verdict   Verdict `json:"verdict"`
	Detail    string  `json:"detail"`
	// Evidence is the digest of the output that was kept.
	Evidence string `json:"evidence,omitempty"`
}

// Verdict is FAIL if any predicate failed, and PASS only if all passed on a
// work tree that held still. It is "" for no run.
func (r Run) Verdict() Verdict {
	switch {
	case len(r.Results) == 0:
		return ""
	case len(r.With(Fail)) > 0:
		return Fail
	case len(r.With(Pass)) < len(r.Results) || len(r.Disturbed) > 0:
		return Inconclusive
	}
	return Pass
}

// With returns the predicates that have a verdict.
func (r Run) With(verdict Verdict) []string {
	var ids []string
	for _, result := range r.Results {
		if result.Verdict == verdict {
			ids = append(ids, result.Predicate)
		}
	}
	return ids
}

func (r Run) equal(other Run) bool {
	return r.Packet == other.Packet && slices.Equal(r.Results, other.Results) && slices.Equal(r.Disturbed, other.Disturbed)
}

// requireCovers refuses unless the run has a result for each predicate of p,
// and evidence for each that is conclusive.
func (r Run) requireCovers(p *packet.Packet, digest string) error {
	if r.Packet != digest || len(r.Results) != len(p.Predicates) {
		return refuse(Stale, "the run is not of %s version %d; run it again", p.ID, p.Version)
	}
	for i, result := range r.Results {
		conclusive := (result.Verdict == Pass || result.Verdict == Fail) && result.Evidence != ""
		if result.Predicate != p.Predicates[i].ID || !conclusive && result.Verdict != Inconclusive {
			return refuse(Unattested, "the run has no evidence for the predicate %s", p.Predicates[i].ID)
		}
	}
	return nil
}

// RunOf returns the latest run that an operation of a kind recorded, if any.
func (s *State) RunOf(kind Kind) Run {
	switch kind {
	case Verify:
		return s.Outbox.Verification
	case Revalidate:
		return s.Revalidation.Run
	case StripBaseline:
		return s.Experiment.Baseline
	case StripRun:
		return s.Experiment.Stripped
	}
	return Run{}
}
