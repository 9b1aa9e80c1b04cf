package readiness

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// A testRun is what go test -json printed.
type testRun []struct{ Package, Test, Action, Output string }

// runTests runs all the tests that the criteria name.
func runTests(ctx context.Context, tree *source.Tree, chosen []criterion) (testRun, error) {
	var folders, patterns []string
	for _, c := range chosen {
		for _, test := range c.tests {
			folder, pattern, _ := strings.Cut(test, " ")
			folders = append(folders, "./"+folder)
			patterns = append(patterns, "^"+strings.ReplaceAll(pattern, "/", "$/^")+"$")
		}
	}
	cmd := tree.Go(ctx, ".", append([]string{"test", "-json", "-count=1", "-vet=off", "-run", strings.Join(patterns, "|")}, folders...)...)
	// The same cases on every run, and no script may rewrite what it expects.
	cmd.Env = append(cmd.Env, "RAPID_SEED=1", "RAPID_NOFAILFILE=true", "UPDATE_SCRIPTS=")
	output, err := repo.Output(cmd)
	if output == "" || ctx.Err() != nil { // a test that fails is told in the output
		return nil, err
	}
	var ran testRun
	err = json.Unmarshal([]byte("["+strings.ReplaceAll(output, "\n", ",")+"]"), &ran)
	return ran, err
}

// judge demands that each of a criterion's tests ran to its end and passed.
func (ran testRun) judge(c criterion, r *report) {
	count := 0
	for _, test := range c.tests {
		folder, pattern, _ := strings.Cut(test, " ")
		named := regexp.MustCompile("^" + strings.ReplaceAll(pattern, ".+", "[^/]+") + "$")
		began, ended := 0, 0
		for _, event := range ran {
			if !strings.HasSuffix(event.Package, "/"+folder) || !named.MatchString(event.Test) {
				continue
			}
			switch event.Action {
			case "run":
				began++
			case "pass":
				ended++
			case "fail":
				ended++
				r.findings = append(r.findings, check.Finding{
					Subject: event.Test, Problem: "fails:\n" + ran.messages(event.Test), Remedy: c.remedy,
					Next: fmt.Sprintf("go test ./%s -run '%s'", folder, event.Test),
				})
			}
		}
		if count += ended; began == 0 || ended < began {
			r.err = fmt.Errorf("%s did not run in %s; see go test ./%[2]s -run '%[1]s'", pattern, folder)
		}
	}
	r.detail = fmt.Sprint("tests run: ", count)
}

// framing matches a line of a test's output that only says where the test is.
var framing = regexp.MustCompile(`^(===|---|Test:|Error Trace:|\S+\.go:\d+:?$|$)`)

// messages returns the last lines that a test printed, which say why it failed.
func (ran testRun) messages(test string) string {
	var lines []string
	for _, event := range ran {
		if strings.HasPrefix(event.Test+"/", test+"/") {
			lines = append(lines, fmt.Sprintf("%.200s", strings.Join(strings.Fields(event.Output), " ")))
		}
	}
	lines = slices.DeleteFunc(lines, framing.MatchString)
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}
