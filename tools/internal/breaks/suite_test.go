//go:build breaks

package breaks

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface"
)

// A redCase is a break, and the finding that it must cause.
type redCase struct {
	name string
	// command is the gate's command line, such as "freeze cli".
	command string
	// check is the name of the check that turns red, and subject is a part of
	// the subject of one of its findings.
	check, subject string
	edit           func(*clone)
}

// A greenCase is a harmless change to a module, and the bump that it needs.
type greenCase struct {
	name, module, bump string
	edit               func(*clone)
}

func TestBreaks(t *testing.T) {
	origin := newOrigin(t)
	each := func(name string, test func(*clone)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(&clone{origin.Clone(t), origin.gate})
		})
	}
	for name, story := range stories {
		each("story/"+name, story)
	}
	for _, c := range redCases {
		each("red/"+c.name, func(in *clone) {
			c.edit(in)
			in.wantRed(c.command, c.check, c.subject)
		})
	}
	for _, c := range greenCases {
		each("green/"+c.name, func(in *clone) {
			c.edit(in)
			in.wantGreen(c.module, c.bump)
		})
	}
}

// newOrigin copies the working tree into a new repository, and releases every
// module there. So no case depends on the real history, tags or releases.
func newOrigin(t *testing.T) *clone {
	source, err := repo.Open(t.Context(), ".")
	require.NoError(t, err)
	origin := &clone{repotest.New(t), filepath.Join(t.TempDir(), "gate.exe")}
	files, err := repo.Output(exec.Command("git", "-C", source.Root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ".", ":(exclude)verdicts"))
	require.NoError(t, err)
	for name := range strings.SplitSeq(files, "\x00") {
		if info, err := os.Stat(source.Path(name)); err == nil && !info.IsDir() {
			data, err := os.ReadFile(source.Path(name))
			require.NoError(t, err)
			origin.Write(name, string(data))
			require.NoError(t, os.Chmod(origin.Path(name), info.Mode()|0o600))
		}
	}
	origin.Write("releases.json", `{"schema_version": "lifeloop.releases.v1", "releases": {}}`)
	// Whatever the real version is, the tombstones here still bind.
	origin.replace("docs/tombstones", `(?m)^removable_after: .*`, "removable_after: v99.0.0")
	origin.Commit("Start")
	_, err = repo.Output(exec.Command("go", "build", "-C", source.Root, "-o", origin.gate, "./tools/cmd/gate"))
	require.NoError(t, err)

	require.Equal(t, check.Unreleased, origin.run(0, "freeze").Status)
	origin.run(0, "bump")
	origin.Commit("Release")
	return origin
}

func (c *clone) wantRed(command, name, subject string) {
	c.T.Helper()
	// The other surfaces would only take time.
	var only []string
	if words := strings.Fields(command); words[0] == "freeze" &&
		slices.ContainsFunc(surface.Of(words[len(words)-1]), func(s surface.Surface) bool { return s.Name == name }) {
		only = []string{"--check", name}
	}
	c.wantFinding(c.run(1, command, only...), name, subject)
}

func (c *clone) wantFinding(said answer, name, subject string) {
	c.T.Helper()
	found := slices.ContainsFunc(said.Results, func(r check.Result) bool {
		return r.Status == check.Red && r.Check == name && slices.ContainsFunc(r.Findings, func(f check.Finding) bool {
			return strings.Contains(f.Subject, subject) && f.Remedy != ""
		})
	})
	assert.True(c.T, found, "the check %q did not name %q:\n%s", name, subject, said)
}

func (c *clone) wantGreen(module, bump string) {
	c.T.Helper()
	said := c.run(0, "freeze "+module)
	assert.Equal(c.T, check.Green, said.Status)
	assert.Equal(c.T, bump, said.Bumps[module], "%s", said)
}

// wantBumps runs a bump, which must release these modules and no other.
func (c *clone) wantBumps(command string, want map[string]string) {
	c.T.Helper()
	bumps := map[string]string{}
	for _, step := range c.run(0, command).Steps {
		bumps[step.Module] = step.Bump
	}
	assert.Equal(c.T, want, bumps)
}
