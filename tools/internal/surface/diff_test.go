package surface

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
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
	command := func(rule func(*cobra.Command, ...string), grouped []string, free ...string) describe.Command {
		cmd := &cobra.Command{Use: "x"}
		for _, name := range slices.Concat(grouped, free) {
			cmd.Flags().Bool(name, false, "")
		}
		if rule != nil {
			rule(cmd, grouped...)
		}
		return describe.Tree(cmd)[0]
	}
	exclusive, oneOf := (*cobra.Command).MarkFlagsMutuallyExclusive, (*cobra.Command).MarkFlagsOneRequired
	ab, abc := []string{"a", "b"}, []string{"a", "b", "c"}
	for name, c := range map[string]struct {
		was, now describe.Command
		breaks   bool
	}{
		"old flags exclude each other": {command(nil, nil, ab...), command(exclusive, ab), true},
		"a new flag joins the group":   {command(exclusive, ab), command(exclusive, abc), false},
		"one is now required":          {command(nil, nil, ab...), command(oneOf, ab), true},
		"the choice widens":            {command(oneOf, ab), command(oneOf, abc), false},
		"the choice narrows":           {command(oneOf, abc), command(oneOf, ab, "c"), true},
		"an old flag needs a new one":  {command(nil, nil, "a"), command((*cobra.Command).MarkFlagsRequiredTogether, ab), true},
	} {
		assert.Equal(t, c.breaks, len(newDemands(c.was, c.now)) > 0, name)
	}
}
