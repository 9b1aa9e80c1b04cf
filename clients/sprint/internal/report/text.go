package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var out table
	out.row("Sprint", headline(r.Sprint, r.Status, r.Packet))
	if r.Packet != nil {
		out.row("Deliverable", r.Packet.Deliverable)
	}
	for _, revision := range r.Revisions {
		out.row("Revision", fmt.Sprintf("version %d, confirmed by %s: %s", revision.Version, revision.ConfirmedBy, revision.Reason))
	}
	out.row("Revalidation", cmp.Or(revalidation(*cmp.Or(r.Revalidation, &machine.Revalidation{})), "none"))
	if len(r.Experiments) == 0 {
		out.row("Experiment", "none")
	}
	for _, e := range r.Experiments {
		out.row("Experiment", Experiment(e))
	}
	if r.Verification == nil {
		out.row("Verification", "none")
	} else {
		out.row("Verification", fmt.Sprintf("%s on %.19s, files: %d", r.Verification.Verdict, r.Artifact.Digest, r.Artifact.Files))
		for i, result := range r.Verification.Results {
			name := result.Predicate
			if predicate := r.Packet.Predicates[i]; r.Packet.Short() && predicate.Command != "" {
				name += " " + label(predicate)
			}
			out.row("", fmt.Sprintf("%s %s: %s", result.Verdict, name, result.Detail))
		}
	}
	for _, f := range r.Failures {
		out.row("Failure", fmt.Sprintf("%s %s %s: %s", f.Dispatch, f.Operation, f.Verdict, f.Detail))
	}
	out.row("Settlement", string(r.Settlement))
	if r.Packet != nil {
		out.row("Spent", spent(r.Spent, r.Packet.Budget))
	}
	if c := r.Metrics.PerAccepted; c != nil {
		out.row("Per accepted", fmt.Sprintf("%.1f dispatches, %.1f repairs, %.1f turns, %.0f tokens (of %d)",
			c.Dispatches, c.Repairs, c.Turns, c.Tokens, r.Metrics.Accepted))
	}
	out.row("Risks", cmp.Or(strings.Join(r.Risks, "; "), "none recorded"))
	return out.String()
}

// Experiment says in a line what a strip run showed, and what was decided.
func Experiment(e machine.Experiment) string {
	line := fmt.Sprintf("%s is %s: %d of %d predicates pass with it, %d without", e.Off, e.Class,
		len(e.Baseline.With(machine.Pass)), len(e.Baseline.Results), len(e.Stripped.With(machine.Pass)))
	if e.Decision != "" {
		line += fmt.Sprintf("; decided to %s: %s", e.Decision, e.Reason)
	}
	return line
}
