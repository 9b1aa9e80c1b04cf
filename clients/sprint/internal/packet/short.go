package packet

import (
	"slices"
	"strconv"
)

// ShortSchemaVersion is the schema_version of a packet that Sprint checks by
// itself at the agent's stop. It adds protected paths and predicates on the
// diff, and needs fewer fields.
const ShortSchemaVersion = "lifeloop.sprint.packet.v2"

// A DiffRule is what a predicate with no command asks of the diff.
type DiffRule string

// The rules.
const (
	NotEmpty       DiffRule = "not_empty"
	KeepsProtected DiffRule = "keeps_protected"
	KeepsBoundary  DiffRule = "keeps_boundary"
)

// Short reports whether p is of [ShortSchemaVersion]. A nil packet is not.
func (p *Packet) Short() bool { return p != nil && p.SchemaVersion == ShortSchemaVersion }

// checkTimeoutS is long, since `start` has no flag for it and a whole test suite must fit.
const checkTimeoutS = 60 * 60

// Terms are what a person says to start a sprint.
type Terms struct {
	Task              string
	Checks            []string
	Protect, Boundary Boundary
	Repairs           int64
}

// Packet returns the short packet of a project's sprint with that number.
func (t Terms) Packet(sprint int) *Packet {
	p := &Packet{
		SchemaVersion: ShortSchemaVersion, ID: "sprint-" + strconv.Itoa(sprint), Version: 1, Deliverable: t.Task,
		OutOfScope: []string{}, StopConditions: []string{},
		WriteBoundary: t.Boundary, Protect: t.Protect, Budget: Budget{Repairs: &t.Repairs},
	}
	if len(t.Boundary) == 0 || t.Boundary.onlyExcludes() {
		p.WriteBoundary = append(Boundary{"."}, t.Boundary...)
	}
	for i, command := range t.Checks {
		p.Predicates = append(p.Predicates, Predicate{ID: "check-" + strconv.Itoa(i+1), Claim: "It exits 0", Command: command, TimeoutS: checkTimeoutS})
	}
	p.Predicates = append(p.Predicates, p.diffPredicates()...)
	return p
}

func (p *Packet) diffPredicates() []Predicate {
	predicates := []Predicate{{ID: "changed", Claim: "The diff is not empty", Diff: NotEmpty}}
	if len(p.Protect) > 0 {
		predicates = append(predicates, Predicate{ID: "protected", Claim: "No protected path has changed", Diff: KeepsProtected})
	}
	if !slices.Equal(p.WriteBoundary, Boundary{"."}) {
		predicates = append(predicates, Predicate{ID: "boundary", Claim: "Nothing outside the write boundary has changed", Diff: KeepsBoundary})
	}
	return predicates
}

// Lasting returns p without its predicates on the diff, which say nothing once
// its sprint is over.
func (p *Packet) Lasting() *Packet {
	if !p.Short() {
		return p
	}
	lasting := *p
	lasting.Predicates = slices.DeleteFunc(slices.Clone(p.Predicates), func(p Predicate) bool { return p.Diff != "" })
	return &lasting
}

// FirstRelease reports whether the first release can read p. A nil packet counts.
func (p *Packet) FirstRelease() bool {
	return p == nil || !p.Short() && !slices.ContainsFunc(p.WriteBoundary, isExclusion)
}
