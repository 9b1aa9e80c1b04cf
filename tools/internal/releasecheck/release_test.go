//go:build release

package releasecheck

import (
	"encoding/json"
	"path/filepath"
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
	gate := filepath.Join(t.TempDir(), "gate")
	run(t, clone.Root, nil, "go", "build", "-o", gate, "./tools/cmd/gate")
	var plan struct{ Steps []release.Step }
	require.NoError(t, json.Unmarshal([]byte(run(t, clone.Root, nil, gate, "plan", "--json")), &plan))
	var modules []string
	for _, step := range plan.Steps {
		switch {
		case slices.Contains(stable, step.Module) && beforeV1(step.Current):
			modules = append(modules, step.Module+"@v1.0.0")
		case step.Next != "":
			modules = append(modules, step.Module)
		}
	}
	if len(modules) > 0 {
		t.Log(run(t, clone.Root, nil, gate, append([]string{"bump"}, modules...)...))
		clone.Commit("Release")
	}
}

func beforeV1(version string) bool { return semver.Compare(version, "v1") < 0 }
