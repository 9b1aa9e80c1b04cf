package verdict_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
	"github.com/lifeloop-dev/lifeloop/tools/internal/verdict"
)

func results(status check.Status) []check.Result {
	return []check.Result{{Gate: "lib", Check: "Go API", Status: status}}
}

func list(r *repotest.Repo, versions string) string {
	r.Write("releases.json", `{"schema_version": "lifeloop.releases.v1", "releases": {"lib": [`+versions+`]}}`)
	r.Write("lib/file", versions)
	return r.Commit("Release")
}

func reach(r *repotest.Repo, status check.Status) *verdict.Verdict {
	v, err := verdict.Reach(r.T.Context(), r.Repo, func() ([]check.Result, error) { return results(status), nil })
	require.NoError(r.T, err)
	return v
}

func save(r *repotest.Repo, status check.Status) { require.NoError(r.T, reach(r, status).Save(r.Repo)) }

func tag(r *repotest.Repo) (made map[string]string, left map[string]error) {
	history, err := release.ReadHistory(r.T.Context(), r.Repo)
	require.NoError(r.T, err)
	made, left, err = verdict.Tag(r.T.Context(), r.Repo, history)
	require.NoError(r.T, err)
	return made, left
}

func TestTagLeavesWhatNoVerdictCovers(t *testing.T) {
	editing := func(name string) func(*repotest.Repo) {
		return func(r *repotest.Repo) {
			r.Write(name, "edited")
			r.Commit("Go on")
			save(r, check.Green)
		}
	}
	for name, prepare := range map[string]func(*repotest.Repo){
		"no verdict":   func(*repotest.Repo) {},
		"red":          func(r *repotest.Repo) { save(r, check.Red) },
		"inconclusive": func(r *repotest.Repo) { save(r, check.Inconclusive) },
		"uncommitted changes": func(r *repotest.Repo) {
			r.Write("new", "")
			save(r, check.Green)
		},
		"module changed":  editing("lib/file"),
		"licence changed": editing("LICENSE"),
	} {
		t.Run(name, func(t *testing.T) {
			r := repotest.New(t)
			r.Write("lib/file", `"v0.1.0"`)
			r.Commit("Start")
			save(r, check.Green) // before the listing, so it does not count
			list(r, `"v0.1.0"`)
			prepare(r)
			_, left := tag(r)
			assert.ErrorContains(t, left["lib/v0.1.0"], "run gate verdict")
			assert.Empty(t, r.Git("tag"))
		})
	}
}

func TestTagWorksFromAnyLaterCommit(t *testing.T) {
	r := repotest.New(t)
	first := list(r, `"v0.1.0"`)
	v := reach(r, check.Green)
	v.Tools["go"], v.Commit = "go1.0", "lost in a rebase"
	require.NoError(t, v.Save(r.Repo))
	list(r, `"v0.1.0", "v0.1.1"`)
	save(r, check.Red)
	third := list(r, `"v0.1.0", "v0.1.1", "v0.1.2"`)
	save(r, check.Green)
	r.Commit("Save the verdict")
	r.Write("lib/file", "edited")
	later := r.Commit("Go on")
	save(r, check.Red)

	made, left := tag(r)
	assert.Equal(t, map[string]string{"lib/v0.1.0": first, "lib/v0.1.2": third}, made)
	assert.Equal(t, third, r.Git("rev-parse", "lib/v0.1.2"))
	assert.ErrorContains(t, left["lib/v0.1.1"], "no green verdict")
	made, _ = tag(r)
	assert.Empty(t, made)

	r.Git("tag", "--force", "lib/v0.1.2", later)
	_, left = tag(r)
	assert.ErrorContains(t, left["lib/v0.1.2"], "git tag --delete")
	assert.Equal(t, later, r.Git("rev-parse", "lib/v0.1.2"))
}

func TestTagFollowsAFixOutsideTheModule(t *testing.T) {
	r := repotest.New(t)
	list(r, `"v0.1.0"`)
	save(r, check.Red)
	r.Write("README.md", "mended")
	mended := r.Commit("Mend the docs")
	save(r, check.Green)
	r.Write("lib/file", "edited")
	r.Commit("Go on")
	made, _ := tag(r)
	assert.Equal(t, map[string]string{"lib/v0.1.0": mended}, made)
}

func TestAStoredFailureOpensWholeAndIsKept(t *testing.T) {
	stored, err := os.ReadFile("testdata/stored/v1.json")
	require.NoError(t, err)
	r := repotest.New(t)
	r.Write("verdicts/00001.json", string(stored))
	r.Commit("Start")
	save(r, check.Green)

	all, err := verdict.ReadAll(r.Repo)
	require.NoError(t, err)
	require.Len(t, all, 2)
	accepted, err := verdict.LastAccepted(r.Repo)
	require.NoError(t, err)
	assert.Equal(t, "verdicts/00002.json", accepted.File)
	assert.Equal(t, string(stored), r.Read("verdicts/00001.json"))
	again, err := json.Marshal(all[1])
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))

	r.Write("verdicts/00003.json", strings.Replace(string(stored), "verdict.v1", "verdict.v2", 1))
	_, err = verdict.ReadAll(r.Repo)
	assert.ErrorContains(t, err, "this gate reads")
}

func TestRevalidate(t *testing.T) {
	accepted := &verdict.Verdict{Results: results(check.Green)}
	for _, c := range []struct {
		now  []check.Result
		want check.Status
	}{
		{results(check.Green), verdict.StillGreen},
		{results(check.Red), verdict.Reopened},
		{results(check.Inconclusive), check.Inconclusive},
		{[]check.Result{{Gate: "lib", Check: "another", Status: check.Green}}, check.Inconclusive},
	} {
		got, _ := accepted.Revalidate(c.now)
		assert.Equal(t, c.want, got)
	}
}
