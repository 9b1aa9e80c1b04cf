package verdict_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
	"github.com/lifeloop-dev/lifeloop/tools/internal/verdict"
)

func results(status check.Status) []check.Result {
	return []check.Result{{Gate: "lib", Check: "Go API", Status: status}}
}

func release(r *repotest.Repo, versions string) string {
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

func TestTagRefuses(t *testing.T) {
	for want, prepare := range map[string]func(*repotest.Repo){
		"no verdict is saved": func(*repotest.Repo) {},
		"is RED":              func(r *repotest.Repo) { save(r, check.Green); save(r, check.Red) },
		"is INCONCLUSIVE":     func(r *repotest.Repo) { save(r, check.Inconclusive) },
		"working tree is dirty": func(r *repotest.Repo) {
			save(r, check.Green)
			r.Write("new", "")
		},
		"reached with uncommitted changes": func(r *repotest.Repo) {
			r.Write("lib/file", "edited")
			save(r, check.Green)
			r.Git("restore", ".")
		},
		"the tree has changed": func(r *repotest.Repo) {
			save(r, check.Green)
			r.Write("new", "")
			r.Commit("Go on")
		},
		"the tools have changed": func(r *repotest.Repo) {
			v := reach(r, check.Green)
			v.Tools["go"] = "go1.0"
			require.NoError(r.T, v.Save(r.Repo))
		},
		"lib has changed since": func(r *repotest.Repo) {
			r.Write("lib/file", "edited")
			r.Commit("Go on")
			save(r, check.Green)
		},
	} {
		t.Run(want, func(t *testing.T) {
			r := repotest.New(t)
			release(r, `"v0.1.0"`)
			prepare(r)
			_, err := verdict.Tag(t.Context(), r.Repo)
			assert.ErrorContains(t, err, want)
			assert.Empty(t, r.Git("tag"))
		})
	}
}

func TestTagRestoresLostTags(t *testing.T) {
	r := repotest.New(t)
	first := release(r, `"v0.1.0"`)
	save(r, check.Green)
	release(r, `"v0.1.0", "v0.1.1"`)
	save(r, check.Red)
	third := release(r, `"v0.1.0", "v0.1.1", "v0.1.2"`)
	save(r, check.Green)
	r.Commit("Save the verdict")

	tags, err := verdict.Tag(t.Context(), r.Repo)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"lib/v0.1.0": first, "lib/v0.1.2": third}, tags)
	assert.Equal(t, third, r.Git("rev-parse", "lib/v0.1.2"))
	tags, err = verdict.Tag(t.Context(), r.Repo)
	require.NoError(t, err)
	assert.Empty(t, tags)
}

func TestTagFollowsAFixOutsideTheModule(t *testing.T) {
	r := repotest.New(t)
	release(r, `"v0.1.0"`)
	save(r, check.Red)
	r.Write("README.md", "mended")
	mended := r.Commit("Mend the docs")
	save(r, check.Green)
	tags, err := verdict.Tag(t.Context(), r.Repo)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"lib/v0.1.0": mended}, tags)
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
	assert.Equal(t, "verdicts/00002.json", verdict.LastAccepted(all).File)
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
