package checkout

import (
	"context"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
)

// A Check examines a checkout. It reports what is wrong, and returns an error
// only if it could not look.
type Check struct {
	Name string
	Run  func(context.Context, *Checkout, *Report) error
}

// A Report gathers what one check saw.
type Report struct {
	// Detail says in a few words what was checked.
	Detail   string
	Findings []check.Finding
}

// Add records a finding, unless it is there already.
func (r *Report) Add(subject, remedy, format string, args ...any) {
	finding := check.Finding{Subject: subject, Problem: fmt.Sprintf(format, args...), Remedy: remedy}
	if !slices.Contains(r.Findings, finding) {
		r.Findings = append(r.Findings, finding)
	}
}
