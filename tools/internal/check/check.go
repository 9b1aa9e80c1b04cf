// Package check is what every gate reports: results, and how they are printed.
package check

import (
	"cmp"
	"log"
	"slices"
)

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
	// Next is the command to run next. [Direct] gives one to each finding.
	Next string `json:"next,omitempty"`
}

// Judge returns the result of a check that ran: red if it found anything, else
// inconclusive if err cut it short, else green. It logs the outcome, which is
// how a long run shows its progress.
func Judge(gate, name, detail string, findings []Finding, err error) Result {
	result := Result{Gate: gate, Check: name, Status: Green, Detail: detail, Findings: findings}
	if err != nil {
		result.Status = Inconclusive
		result.Findings = append(slices.Clip(findings), Finding{Subject: name, Problem: "could not be checked: " + err.Error(), Remedy: "mend the cause"})
	}
	if len(findings) > 0 {
		result.Status = Red
	}
	log.Printf("%s %s: %s", result.Status, gate, name)
	return result
}

// Direct points each finding that names no next command at the one that checks
// it again: command, and then its gate.
func Direct(results []Result, command string) []Result {
	for _, r := range results {
		for i, f := range r.Findings {
			r.Findings[i].Next = cmp.Or(f.Next, command+" "+r.Gate)
		}
	}
	return results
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
