package packet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	minPredicates = 3
	maxPredicates = 7
	maxTimeoutS   = 24 * 60 * 60
	// placeholder starts every value that the template leaves to its reader.
	placeholder = "TODO:"
)

// Validate returns an error that names each field that is wrong, one a line.
func (p *Packet) Validate() error {
	if p.SchemaVersion != SchemaVersion && !p.Short() {
		return fmt.Errorf("invalid field `schema_version`: got %.64q, but this program reads %q and %q", p.SchemaVersion, SchemaVersion, ShortSchemaVersion)
	}
	var f faults
	f.id("id", p.ID)
	f.atLeast("version", int64(p.Version), 1)
	if p.Short() {
		f.short(p)
	} else {
		f.full(p)
	}
	f.list("write_boundary", p.WriteBoundary)
	f.patterns("write_boundary", p.WriteBoundary)
	if p.Budget.Repairs == nil || *p.Budget.Repairs < 0 {
		f.add("budget.repairs", "give a whole number, 0 or more")
	}
	for i, predicate := range p.Predicates {
		at := fmt.Sprintf("predicates[%d].", i)
		f.predicate(at, predicate, p.Short())
		if slices.ContainsFunc(p.Predicates[:i], func(earlier Predicate) bool { return earlier.ID == predicate.ID }) {
			f.add(at+"id", "%q is used twice", predicate.ID)
		}
	}
	return errors.Join(f...)
}

type faults []error

func (f *faults) add(field, format string, args ...any) {
	*f = append(*f, fmt.Errorf("invalid field `%s`: %s", field, fmt.Sprintf(format, args...)))
}

func (f *faults) full(p *Packet) {
	f.text("deliverable", p.Deliverable)
	f.list("out_of_scope", p.OutOfScope)
	f.list("stop_conditions", p.StopConditions)
	f.atLeast("budget.turns", p.Budget.Turns, 1)
	f.atLeast("budget.tokens", p.Budget.Tokens, 1)
	if n := len(p.Predicates); n < minPredicates || n > maxPredicates {
		f.add("predicates", "got %d, want %d to %d", n, minPredicates, maxPredicates)
	}
	if len(p.Protect) > 0 {
		f.add("protect", "it is for packets from `start`; put a ! exclusion in write_boundary")
	}
}

func (f *faults) short(p *Packet) {
	if strings.TrimSpace(p.Deliverable) == "" {
		f.add("deliverable", "it is missing or empty")
	}
	f.patterns("protect", p.Protect)
	if p.Protect.onlyExcludes() {
		f.add("protect", "it has only exclusions; name a path to protect")
	}
	f.atLeast("budget.turns", p.Budget.Turns, 0)
	f.atLeast("budget.tokens", p.Budget.Tokens, 0)
	if len(p.Lasting().Predicates) == 0 {
		f.add("predicates", "give at least one with a command")
	}
	for _, needed := range p.diffPredicates() {
		if !slices.ContainsFunc(p.Predicates, func(own Predicate) bool { return own.Diff == needed.Diff }) {
			f.add("predicates", "give one with diff = %q", needed.Diff)
		}
	}
}

func (f *faults) patterns(field string, patterns Boundary) {
	for i, pattern := range patterns {
		if err := checkPattern(pattern); err != nil {
			f.add(fmt.Sprintf("%s[%d]", field, i), "%q %v", pattern, err)
		}
	}
}

func (f *faults) predicate(at string, p Predicate, short bool) {
	f.id(at+"id", p.ID)
	f.text(at+"claim", p.Claim)
	switch {
	case !short && p.Diff != "":
		f.add(at+"diff", "it is for packets from `start`")
	case short && p.Manual != "":
		f.add(at+"manual", "it is for packets from `init`")
	case p.Diff != "":
		if rules := []DiffRule{NotEmpty, KeepsProtected, KeepsBoundary}; !slices.Contains(rules, p.Diff) || p.Command != "" {
			f.add(at+"diff", "give one of %v, and no command", rules)
		}
	case (p.Command == "") == (p.Manual == ""):
		f.add(at+"command", "give exactly one of command and manual")
	case p.Manual == "":
		f.text(at+"command", p.Command)
	case p.OutputContains != "":
		f.add(at+"output_contains", "a manual step has no output; leave it out")
	default:
		f.text(at+"manual", p.Manual)
	}
	if !short {
		f.text(at+"runtime_path", p.RuntimePath)
		f.text(at+"expected_evidence", p.ExpectedEvidence)
	}
	if p.TimeoutS < 0 || p.TimeoutS > maxTimeoutS {
		f.add(at+"timeout_s", "got %d, want 1 to %d", p.TimeoutS, maxTimeoutS)
	}
}

func (f *faults) text(field, value string) {
	switch {
	case strings.TrimSpace(value) == "":
		f.add(field, "it is missing or empty")
	case strings.HasPrefix(value, placeholder):
		f.add(field, "replace the template's TODO")
	}
}

func (f *faults) list(field string, values []string) {
	if len(values) == 0 {
		f.add(field, "list at least one entry")
	}
	for i, value := range values {
		f.text(fmt.Sprintf("%s[%d]", field, i), value)
	}
}

func (f *faults) atLeast(field string, value, least int64) {
	if value < least {
		f.add(field, "give a whole number, %d or more", least)
	}
}

const maxIDBytes = 64

func (f *faults) id(field, value string) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	if value == "" || len(value) > maxIDBytes || strings.Trim(value, allowed) != "" {
		f.add(field, "%.70q is not 1 to %d letters, digits, dots, hyphens and underscores", value, maxIDBytes)
	}
}
