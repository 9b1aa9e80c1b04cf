//go:build breaks

package breaks

import (
	"os/exec"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
)

// stories take several steps.
var stories = map[string]func(*clone){
	"only a dependent that needs a sibling follows it": func(c *clone) {
		useUnreleased(c)
		c.Write("profiles/trial.go", "package profiles\n\nimport \"github.com/lifeloop-dev/lifeloop/contract\"\n\nvar _ = contract.Trial\n")
		c.wantBumps("bump contract", map[string]string{"contract": "minor", "profiles": "patch", "clients/fixity": "patch"})
		c.Commit("Release")
		// The client now pins what it needs, and prints its new version.
		c.wantGreen("clients/fixity", "")
		// The others keep older pins than profiles has, and are still tidy.
		c.wantGreen("clients/ccd", "")
		output, err := exec.Command(c.Path("scripts/tidy.sh"), "--check", "clients/ccd").CombinedOutput()
		assert.NoError(c.T, err, "%s", output)
	},

	"a changed claim releases no client": func(c *clone) {
		changeClaim(c)
		settingAdapterVersion("0.99.0")(c)
		c.wantBumps("bump", map[string]string{"contract": "minor", "fixtures": "patch", "cli": "patch"})
		c.Commit("Release")
		c.wantGreen("clients/sprint", "")
		c.run(0, "v1 evidence")
	},

	"a removal waits for its criterion": func(c *clone) {
		remove := func() { c.replace("contract/*.go", fitsMethod, ") fits(") }
		c.bury("contract", "contract.Facts.Fits", "", "v1.99.0")
		c.list("contract", "v1.98.0")
		c.Commit("Announce")
		remove()
		c.wantRed("freeze contract", "Go API", "contract.Facts.Fits")
		c.Git("restore", ".")
		c.list("contract", "v1.99.0")
		c.Commit("Meet the criterion")
		remove()
		c.wantGreen("contract", "major")
	},

	"a command is redirected under a tombstone": func(c *clone) {
		c.replace("cli/*/events.go", `return printJSON\(cmd, (.*)\)`, `return usageError("%d events: use manifest list", len($1))`)
		c.bury("cli", "lifeloop events", "lifeloop manifest list", "v99.0.0")
		c.wantGreen("cli", release.Retired.Bump(c.latest("cli")))
	},

	"a sibling's checksum is wrong": func(c *clone) {
		c.replace("profiles/go.sum", `(/contract v[\d.]+ h1:)`, "${1}A")
		c.wantRed("freeze profiles", "sibling checksums", "profiles/go.sum")
	},

	"a rewritten history keeps its baseline": func(c *clone) {
		released := c.Git("rev-parse", "HEAD")
		c.Git("commit", "--amend", "--message", "Release, reworded")
		require.NotEqual(c.T, released, c.Git("rev-parse", "HEAD"))
		c.replace("contract/*.go", fitsMethod, ") Holds(")
		c.Commit("Break")
		c.wantRed("freeze contract", "Go API", "contract.Facts.Fits")
	},

	// The checks are independent and a run is slow, so one run has a slip for each.
	"each check of parity sees its slip": func(c *clone) {
		c.replace("cli/internal/command/*.go", `requireFlags\(cmd, "host", "profile"\)`, `$0; cmd.Flags().Bool("trial", false, "")`)
		c.Write("docs/trial.md", "`frame.paused`, [gone](wire.md#gone). TO"+"DO\n")
		c.replace("docs/decisions", `- Delivery status: .*`, "")
		c.Write("clients/ccd/trial_test.go", `package ccd; import _ "github.com/lifeloop-dev/lifeloop/clients/fixity/cmd/lifeloop-fixity"`)
		c.Write("contract/trial.go", `package contract; const SourceTrial Source = "trial"; const RoleTrial AdapterRole = "trial"; var HandoffSize int`)
		c.Write("cli/internal/hook/trial.go", `package hook; const Trial = "frame.opening" // for Fixity`)
		c.replace("tools/internal/readiness/allowlist.json", `^\[`, `[{"file": "cli/internal/hook/trial.go", "word": "fixity", "reason": "None."},`)
		c.replace("contract/schema", `"supervisor", "observer"\]`, `"supervisor"]`)
		c.replace("cli/*/plugin.js", `send\("agent_end"`, `send("agent_done"`)
		c.replace("fixtures/corpus/conformance", `"frame.opened"`, `"frame.begun"`)
		c.Commit("Slip")

		said := c.run(1, "v1 cutover")
		for _, want := range [][2]string{
			{"command reference", "docs/commands.md"}, {"names", "docs/trial.md"}, {"links", "docs/trial.md:1"},
			{"vocabulary values", "contract.Source trial"}, {"unfinished work", "docs/trial.md"}, {"decisions", "instruction-files.md"},
			{"imports", "clients/ccd/trial_test.go"}, {"client words", "contract/trial.go"}, {"client words", "allowlist.json"},
			{"vocabulary owners", "contract.Source.Values"}, {"vocabulary owners", "cli/internal/hook/trial.go"},
			{"vocabulary owners", "contract.AdapterRole.Values"}, {"copies in schemas", "TestSchemas"},
			{"copies in bridges", "plugin.js"}, {"copies in fixtures", "conformance-run"},
			{"earlier gates", "parity: links"},
		} {
			c.wantFinding(said, want[0], want[1])
		}
	},

	"what cannot be checked is inconclusive": func(c *clone) {
		shallow := &clone{c.Clone(c.T, "--no-local", "--depth=1"), c.gate}
		assert.Equal(c.T, check.Inconclusive, shallow.run(3, "freeze contract").Status)
		shallow.Git("tag", "contract/"+shallow.latest("contract"))
		shallow.wantGreen("contract", "")

		c.Write("contract/trial.go", "package contract\n\nvar _ int = \"text\"\n")
		assert.Equal(c.T, check.Inconclusive, c.run(3, "freeze contract").Status)
		assert.Equal(c.T, check.Inconclusive, c.run(3, "v1 delivery").Status)
		assert.NotEmpty(c.T, c.run(3, "bump").Blockers)
		assert.Equal(c.T, "?? contract/trial.go", c.Git("status", "--porcelain"))
	},
}
