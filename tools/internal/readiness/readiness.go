// Package readiness runs the six gates that stand before v1. A check is a
// function of the working tree, or names the tests that prove its point.
package readiness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// Names lists the gates, in order.
func Names() []string {
	var names []string
	for _, c := range criteria {
		names = append(names, c.gate)
	}
	return slices.Compact(names)
}

// Run checks the working tree against the named gates, or against all six.
// It fails only for a name that is no gate's.
func Run(ctx context.Context, r *repo.Repo, names ...string) ([]check.Result, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no gate %q; the gates are %s", name, strings.Join(Names(), ", "))
		}
	}
	if len(names) > 0 && !slices.Contains(names, lastGate) {
		return run(ctx, r, slices.DeleteFunc(slices.Clone(criteria), func(c criterion) bool { return !slices.Contains(names, c.gate) })), nil
	}
	results := run(ctx, r, criteria)
	return append(results, earlierGates(results)), nil
}

func run(ctx context.Context, r *repo.Repo, chosen []criterion) []check.Result {
	tree := &source.Tree{Root: r.Root}
	var results []check.Result
	for _, c := range chosen {
		var seen report
		if c.inspect == nil {
			// One go test serves all the checks.
			ran, err := source.Once(tree, "tests", func() (testRun, error) { return runTests(ctx, tree, chosen) })
			if seen.err = err; err == nil {
				ran.judge(c, &seen)
			}
		} else {
			loaded, err := source.Once(tree, "checkout", func() (*checkout, error) { return load(ctx, r) })
			if seen.err = err; err == nil {
				c.inspect(loaded, &seen)
			}
		}
		results = append(results, check.Judge(c.gate, c.name, seen.detail, seen.findings, seen.err))
	}
	return results
}

// earlierGates makes the last gate no better than those before it.
func earlierGates(results []check.Result) check.Result {
	earlier := slices.DeleteFunc(slices.Clone(results), func(r check.Result) bool { return r.Gate == lastGate })
	summary := check.Result{Gate: lastGate, Check: "earlier gates", Status: check.Overall(earlier), Detail: fmt.Sprint(len(earlier), " checks")}
	for _, r := range earlier {
		if r.Status != check.Green {
			summary.Findings = append(summary.Findings, check.Finding{
				Subject: r.Gate + ": " + r.Check, Problem: "is " + string(r.Status), Remedy: "see the findings of that check", Next: "gate v1 " + r.Gate,
			})
		}
	}
	return summary
}

// A report gathers what one check saw. Its err says why it could not look.
type report struct {
	detail   string
	findings []check.Finding
	err      error
}

func (r *report) add(subject, remedy, format string, args ...any) {
	r.findings = append(r.findings, check.Finding{Subject: subject, Problem: fmt.Sprintf(format, args...), Remedy: remedy})
}

// counted says what was checked. A check that found nothing to check does not pass.
func (r *report) counted(count int, what string) {
	r.detail = fmt.Sprint(count, " ", what)
	if count == 0 && r.err == nil {
		r.err = fmt.Errorf("it found no %s", what)
	}
}
