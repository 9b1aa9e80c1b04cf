// Package check is what every gate reports: results, and how they are printed.
package check

import "slices"

// A Status is the outcome of a check.
type Status string

// The statuses.
const (
	Green        Status = "GREEN"
	Red          Status = "RED"
	Inconclusive Status = "INCONCLUSIVE" // the check could not be made
	Unreleased   Status = "UNRELEASED"   // there is no release to compare with
)

// A Result is the outcome of one check of one gate.
type Result struct {
	// Gate is a module's folder, or the name of a v1 gate.
	Gate   string `json:"gate"`
	Check  string `json:"check"`
	Status Status `json:"status"`
	// Detail says in a few words what was checked.
	Detail   string    `json:"detail,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// A Finding is one reason why a check is not green.
type Finding struct {
	// Subject names the symbol, field, command or file.
	Subject string `json:"subject"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// Judge returns the result of a check that ran: red if it found anything, else
// inconclusive if err cut it short, else green.
func Judge(gate, name, detail string, findings []Finding, err error) Result {
	result := Result{Gate: gate, Check: name, Status: Green, Detail: detail, Findings: findings}
	if err != nil {
		result.Status = Inconclusive
		result.Findings = append(slices.Clip(findings), Finding{name, "could not be checked: " + err.Error(), "mend the cause and run the gate again"})
	}
	if len(findings) > 0 {
		result.Status = Red
	}
	return result
}

// Overall returns Red if any result is, else Inconclusive if any is or there
// are none, else Unreleased if all are, else Green.
func Overall(results []Result) Status {
	for _, status := range []Status{Red, Inconclusive, Green, Unreleased} {
		if slices.ContainsFunc(results, func(r Result) bool { return r.Status == status }) {
			return status
		}
	}
	return Inconclusive
}

// Passes reports whether the status lets a change through.
func (s Status) Passes() bool { return s == Green || s == Unreleased }
