package verdict

import (
	"slices"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
)

// The outcomes of a revalidation, besides [check.Inconclusive].
const (
	StillGreen check.Status = "STILL_GREEN"
	Reopened   check.Status = "REOPENED"
)

// Revalidate judges a new run of the gates against an accepted verdict. It adds
// a result for each check that was green then and did not run now.
func (v *Verdict) Revalidate(now []check.Result) (check.Status, []check.Result) {
	for _, was := range v.Results {
		ran := slices.ContainsFunc(now, func(r check.Result) bool { return r.Gate == was.Gate && r.Check == was.Check })
		if was.Status == check.Green && !ran {
			gone := check.Finding{Subject: was.Check, Problem: "did not run this time", Remedy: "restore the check, or save a verdict without it", Next: "gate verdict"}
			now = append(now, check.Result{Gate: was.Gate, Check: was.Check, Status: check.Inconclusive, Findings: []check.Finding{gone}})
		}
	}
	switch check.Overall(now) {
	case check.Green:
		return StillGreen, now
	case check.Red:
		return Reopened, now
	}
	return check.Inconclusive, now
}

// Drift names what differs between two bindings.
func (b Binding) Drift(now Binding) []string {
	var drift []string
	if b.Tree != now.Tree || now.Dirty {
		drift = append(drift, "the tree")
	}
	if b.Tools["go"] != now.Tools["go"] {
		drift = append(drift, "the version of Go")
	}
	return drift
}
