package notice

import (
	"crypto/sha256"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type labelled struct{ label, prompt string }

func readHalf(t *testing.T, heldOut bool) []labelled {
	data, err := os.ReadFile("testdata/prompts.tsv")
	require.NoError(t, err)
	var half []labelled
	for line := range strings.Lines(string(data)) {
		label, prompt, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if label[0] != '#' && sha256.Sum256([]byte(prompt))[0]%2 == 1 == heldOut {
			half = append(half, labelled{label, strings.ReplaceAll(prompt, `\n`, "\n")})
		}
	}
	return half
}

// names reports whether the label gives the topic that sign.
func names(label, sign string, topic Topic) bool {
	return slices.ContainsFunc(strings.Fields(label), func(entry string) bool {
		choices, ok := strings.CutPrefix(entry, sign)
		return ok && slices.ContainsFunc(strings.Split(choices, "|"), func(word string) bool {
			return strings.Contains(string(topic), stem(word))
		})
	})
}

// agrees reports whether the label bears out each side of the correction.
func agrees(label string, c Correction) bool {
	want, avoid := "+", "-"
	if c.Lifts {
		want, avoid = "~", "~"
	}
	return (c.Want == "" || names(label, want, c.Want)) && (c.Avoid == "" || names(label, avoid, c.Avoid))
}

// measure counts by prompt. One with any wrong correction is wrong, and also missed.
func measure(t *testing.T, half []labelled, showFaults bool) (precision, recall float64) {
	var positive, flagged, right float64
	for _, example := range half {
		found := Corrections(example.prompt)
		correct := len(found) > 0 && !slices.ContainsFunc(found, func(c Correction) bool { return !agrees(example.label, c) })
		if example.label != "none" {
			positive++
		}
		if len(found) > 0 {
			flagged++
		}
		if correct {
			right++
		} else if showFaults && (len(found) > 0 || example.label != "none") {
			t.Logf("%s: %q gave %+v", example.label, example.prompt, found)
		}
	}
	t.Logf("%d prompts: precision %.0f/%.0f = %.3f, recall %.0f/%.0f = %.3f", len(half), right, flagged, right/flagged, right, positive, right/positive)
	return right / flagged, right / positive
}

func TestAccuracyOnTheTuningHalf(t *testing.T) {
	precision, recall := measure(t, readHalf(t, false), true)
	assert.GreaterOrEqual(t, precision, 0.95)
	assert.GreaterOrEqual(t, recall, 0.85)
}

// The faults of this half are not shown, so that nobody tunes on them.
func TestAccuracyOnTheHeldOutHalf(t *testing.T) {
	precision, recall := measure(t, readHalf(t, true), false)
	assert.GreaterOrEqual(t, precision, 0.9)
	assert.GreaterOrEqual(t, recall, 0.7)
}
