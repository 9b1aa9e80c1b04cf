package readiness

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
)

func TestOnlyATestThatRanCanPass(t *testing.T) {
	const here = "example.com/tools/e2e"
	began := testRun{{here, "TestA/one", "run", ""}, {here, "TestA/one", "pass", ""}, {here, "TestA/two", "run", ""}}
	for name, test := range map[string]struct {
		ran  testRun
		want check.Status
	}{
		"passed":     {append(testRun{{here, "TestA/two", "pass", ""}}, began...), check.Green},
		"failed":     {append(testRun{{here, "TestA/two", "fail", ""}}, began...), check.Red},
		"skipped":    {append(testRun{{here, "TestA/two", "skip", ""}}, began...), check.Inconclusive},
		"cut short":  {began, check.Inconclusive},
		"no subtest": {testRun{{here, "TestA", "run", ""}, {here, "TestA", "pass", ""}}, check.Inconclusive},
		"elsewhere":  {testRun{{"other", "TestA/one", "run", ""}, {"other", "TestA/one", "pass", ""}}, check.Inconclusive},
	} {
		var seen report
		test.ran.judge(criterion{tests: []string{"tools/e2e TestA/.+"}}, &seen)
		assert.Equal(t, test.want, check.Judge("gate", name, "", seen.findings, seen.err).Status, name)
	}
}
