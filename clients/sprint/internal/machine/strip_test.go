package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassify(t *testing.T) {
	run := func(letters string) (r Run) {
		for _, letter := range letters {
			r.Results = append(r.Results, Result{Verdict: map[rune]Verdict{'P': Pass, 'F': Fail, '?': Inconclusive}[letter]})
		}
		return r
	}
	for _, test := range []struct {
		baseline, stripped string
		want               Class
	}{
		{"PPP", "PPP", ClassRemove},
		{"PPP", "PFP", ClassRestore},
		{"PFP", "PPP", ClassHarmful},
		{"PFP", "FPP", ClassInconclusive},
		{"PFP", "PFP", ClassInconclusive},
		{"PPP", "FP?", ClassInconclusive},
	} {
		assert.Equal(t, test.want, classify(run(test.baseline), run(test.stripped)), test)
	}
}

func TestSafetyComponentsAreNotStrippable(t *testing.T) {
	for _, name := range []string{"Sandbox", "token-budget", "stop_conditions", "humanGate", "root verification", "protected.data"} {
		assert.Error(t, requireStrippable(name), name)
	}
	assert.NoError(t, requireStrippable("planner"))
}
