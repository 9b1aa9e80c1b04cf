package surface

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

func TestAWholeIsReportedWithoutItsParts(t *testing.T) {
	before := facts{"x event": "", "x event --json": "bool", "x events": "", "x list --n": "1"}
	diff := before.diff(facts{"x list --n": "2", "x new": "", "x new --flag": ""})
	assert.Equal(t, []Change{
		{Subject: "x event", What: "is gone"},
		{Subject: "x events", What: "is gone"},
		{Subject: "x list --n", What: "was 1, and is now 2"},
	}, diff.Breaks)
	assert.Equal(t, []Change{{Subject: "x new", What: "is new"}}, diff.Additions)
}

func TestOutputMayBecomeAlwaysPresentButNotOptional(t *testing.T) {
	optional := encoded{shape: shape.Shape{".n": {Kind: "int", Optional: true}}}
	required := encoded{shape: shape.Shape{".n": {Kind: "int"}}}
	assert.Empty(t, optional.against("x", required).Breaks)
	assert.Len(t, required.against("x", optional).Breaks, 1)
}

func TestNewDemands(t *testing.T) {
	command := func(rule string, grouped []string, free ...string) describe.Command {
		var c describe.Command
		for _, name := range grouped {
			c.Flags = append(c.Flags, describe.Flag{Name: name, Groups: []describe.Group{{Rule: rule, Flags: grouped}}})
		}
		for _, name := range free {
			c.Flags = append(c.Flags, describe.Flag{Name: name})
		}
		return c
	}
	ab, abc := []string{"a", "b"}, []string{"a", "b", "c"}
	for name, c := range map[string]struct {
		was, now describe.Command
		breaks   bool
	}{
		"old flags exclude each other": {command("", nil, ab...), command("mutually_exclusive", ab), true},
		"a new flag joins the group":   {command("mutually_exclusive", ab), command("mutually_exclusive", abc), false},
		"one is now required":          {command("", nil, ab...), command("one_required", ab), true},
		"the choice widens":            {command("one_required", ab), command("one_required", abc), false},
		"the choice narrows":           {command("one_required", abc), command("one_required", ab, "c"), true},
		"an old flag needs a new one":  {command("", nil, "a"), command("required_if_others_set", ab), true},
	} {
		assert.Equal(t, c.breaks, len(newDemands(c.was, c.now)) > 0, name)
	}
}
