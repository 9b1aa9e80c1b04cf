package check

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNothingUncheckedIsGreen(t *testing.T) {
	green := Judge("g", "c", "", nil, nil)
	unchecked := Judge("g", "c", "", nil, io.EOF)
	red := Judge("g", "c", "", []Finding{{Subject: "s"}}, io.EOF)
	unreleased := Result{Status: Unreleased}

	assert.Equal(t, Inconclusive, Overall(nil))
	assert.Equal(t, Inconclusive, Overall([]Result{green, unchecked}))
	assert.Equal(t, Red, Overall([]Result{green, unchecked, red}))
	assert.Equal(t, Green, Overall([]Result{unreleased, green}))
	assert.Equal(t, Unreleased, Overall([]Result{unreleased}))
}

func TestEachFindingNamesACommand(t *testing.T) {
	result := Judge("cli", "c", "", []Finding{{Subject: "a", Next: "make tidy"}, {Subject: "b"}}, nil)
	var text strings.Builder
	PrintFindings(&text, Direct([]Result{result}, "gate freeze"))
	assert.Regexp(t, `(?s)a:.*Next: make tidy\n.*b:.*Next: gate freeze cli\n`, text.String())
}
