//go:build release

package releasecheck

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"golang.org/x/mod/semver"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
)

// stable are the modules that promise v1. The clients keep their own versions.
var stable = []string{"cli", "contract", "fixtures", "profiles"}

// A released repository is a clone of HEAD that has nothing left to release.
type released struct {
	*repotest.Repo
	*release.History
}

func TestRelease(t *testing.T) {
	clone := freshClone(t, workTree(t))
	bump(t, clone)

	for name, check := range map[string]func(*testing.T, released){"archives": checkArchives, "tags": checkTags} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			own := freshClone(t, clone.Repo)
			history, err := release.ReadHistory(t.Context(), own.Repo)
			require.NoError(t, err)
			for _, module := range stable {
				require.False(t, beforeV1(history.Latest(module)), module)
			}
			check(t, released{own, history})
		})
	}
}

// bump records what is yet to be released, and takes the stable modules to v1.
func bump(t *testing.T, clone *repotest.Repo) {
	history, err := release.ReadHistory(t.Context(), clone.Repo)
	require.NoError(t, err)
	// Git tells what has changed at once, where gate plan would run every freeze gate.
	var modules []string
	all := slices.AppendSeq(history.Modules(), maps.Values(programs))
	slices.Sort(all)
	for _, module := range slices.Compact(all) {
		listed := history.Release(module, history.Latest(module)).Listed
		switch {
		case slices.Contains(stable, module) && beforeV1(history.Latest(module)):
			modules = append(modules, module+"@v1.0.0")
		case listed == "" || clone.Git("diff", "--name-only", listed, "HEAD", "--", module) != "":
			modules = append(modules, module)
		}
	}
	if len(modules) > 0 {
		t.Log(run(t, clone.Root, nil, "go", append([]string{"run", "./tools/cmd/gate", "bump"}, modules...)...))
		clone.Commit("Release")
	}
}

func beforeV1(version string) bool { return semver.Compare(version, "v1") < 0 }
