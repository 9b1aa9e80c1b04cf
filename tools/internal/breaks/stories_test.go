//go:build breaks

package breaks

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
)

// stories take several steps.
var stories = map[string]func(*clone){
	"dependents follow a bump": func(c *clone) {
		useUnreleased(c)
		bumps := map[string]string{}
		for _, step := range c.run(0, "bump contract").Steps {
			bumps[step.Module] = step.Bump
		}
		assert.Equal(c.T, "minor", bumps["contract"])
		assert.Equal(c.T, "patch", bumps["cli"])
		assert.NotContains(c.T, bumps, "fixtures")
		c.Commit("Release")
		// The client now pins what it needs, and prints its new version.
		c.wantGreen("clients/fixity", "")
	},

	"a removal waits for its criterion": func(c *clone) {
		remove := func() { c.replace("contract/*.go", fitsMethod, ") fits(") }
		c.bury("contract", "contract.Facts.Fits", "", "v0.99.0")
		c.list("contract", "v0.98.0")
		c.Commit("Announce")
		remove()
		c.wantRed("freeze contract", "Go API", "contract.Facts.Fits")
		c.Git("restore", ".")
		c.list("contract", "v0.99.0")
		c.Commit("Meet the criterion")
		remove()
		c.wantGreen("contract", "minor")
	},

	"a rewritten history keeps its baseline": func(c *clone) {
		released := c.Git("rev-parse", "HEAD")
		c.Git("commit", "--amend", "--message", "Release, reworded")
		require.NotEqual(c.T, released, c.Git("rev-parse", "HEAD"))
		c.replace("contract/*.go", fitsMethod, ") Holds(")
		c.Commit("Break")
		c.wantRed("freeze contract", "Go API", "contract.Facts.Fits")
	},

	"what cannot be checked is inconclusive": func(c *clone) {
		shallow := &clone{c.Clone(c.T, "--no-local", "--depth=1"), c.gate}
		assert.Equal(c.T, check.Inconclusive, shallow.run(3, "freeze contract").Status)
		shallow.Git("tag", "contract/"+shallow.latest("contract"))
		shallow.wantGreen("contract", "")

		c.Write("contract/trial.go", "package contract\n\nvar _ int = \"text\"\n")
		assert.Equal(c.T, check.Inconclusive, c.run(3, "freeze contract").Status)
		assert.NotEmpty(c.T, c.run(3, "bump").Blockers)
		assert.Equal(c.T, "?? contract/trial.go", c.Git("status", "--porcelain"))
	},
}
