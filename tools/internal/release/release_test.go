package release_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/mod/zip"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
)

func list(r *repotest.Repo, releases string) {
	r.Write(release.FileName, `{"schema_version": "lifeloop.releases.v1", "releases": {`+releases+`}}`)
}

// newWorkspace has a library, a program that requires it, and tools.
func newWorkspace(t *testing.T, releases string) (*repotest.Repo, *release.Workspace, *release.History) {
	r := repotest.New(t)
	list(r, releases)
	r.Write("go.work", "go 1.26.0\n\nuse (\n\t./app\n\t./lib\n\t./tools\n)\n\nreplace x.example/lib v0.2.0 => ./lib\n")
	r.Write("lib/go.mod", "module x.example/lib\n")
	r.Write("app/go.mod", "module x.example/app\n\nrequire x.example/lib v0.2.0\n")
	r.Write("tools/go.mod", "module x.example/tools\n\nrequire x.example/lib v0.2.0 // indirect\n")
	r.Write("app/main.go", "package main\n\nconst version = \"0.4.0\" // printed\n\nconst formatVersion = \"1.0.0\"\n")
	r.Commit("Start")
	workspace, history := read(r)
	return r, workspace, history
}

func read(r *repotest.Repo) (*release.Workspace, *release.History) {
	workspace, err := release.ReadWorkspace(r.Root)
	require.NoError(r.T, err)
	history, err := release.ReadHistory(r.T.Context(), r.Repo)
	require.NoError(r.T, err)
	return workspace, history
}

const released = `"lib": ["v0.2.0"], "app": ["v0.4.0"]`

func TestPlan(t *testing.T) {
	type needs = map[string]release.Need
	for _, c := range []struct {
		releases string
		needs    needs
		want     string
	}{
		{"", nil, "lib first v0.2.0; app first v0.4.0; "},
		{released, nil, "lib none ; app none ; "},
		{released, needs{"app": release.Extended}, "lib none ; app minor v0.5.0; "},
		{released, needs{"lib": release.Edited}, "lib patch v0.2.1; app none ; "},
		{released, needs{"lib": release.Retired}, "lib minor v0.3.0; app none ; "},
		{released, needs{"lib": release.Blocked}, "lib blocked ; app none ; "},
		{released, needs{"lib": release.Blocked, "app": release.Edited}, "lib blocked ; app blocked ; "},
		{`"lib": ["v0.2.0"], "app": ["v1.4.2"]`, needs{"app": release.Retired}, "lib none ; app major v2.0.0; "},
	} {
		_, workspace, history := newWorkspace(t, c.releases)
		steps, err := workspace.Plan(history.File, c.needs, nil, nil)
		require.NoError(t, err)
		got := ""
		for _, step := range steps {
			got += fmt.Sprintf("%s %s %s; ", step.Module, step.Bump, step.Next)
		}
		assert.Equal(t, c.want, got)
	}
}

func TestAChosenVersionMustMeetTheNeed(t *testing.T) {
	_, workspace, history := newWorkspace(t, released)
	needs := map[string]release.Need{"lib": release.Extended}
	_, err := workspace.Plan(history.File, needs, nil, map[string]string{"lib": "v0.2.1"})
	assert.ErrorContains(t, err, "give v0.3.0 or later")
	_, err = workspace.Plan(history.File, needs, nil, map[string]string{"lib": "0.3"})
	assert.ErrorContains(t, err, "not a version")
}

func TestBumpEditsEveryCopyOfAVersion(t *testing.T) {
	r, workspace, history := newWorkspace(t, released)
	steps, err := workspace.Plan(history.File, map[string]release.Need{"lib": release.Extended}, map[string]string{"app": "it needs lib"}, nil)
	require.NoError(t, err)
	edited, err := workspace.Bump(t.Context(), history, workspace.Select(steps, []string{"lib"}), nil)
	require.NoError(t, err)

	assert.Equal(t, []string{
		"app/go.mod", "app/go.sum", "app/main.go", "go.work", "releases.json",
		"releases/app-v0.4.1.md", "releases/lib-v0.3.0.md", "tools/go.mod", "tools/go.sum",
	}, edited)
	assert.Equal(t, "module x.example/tools\n\nrequire x.example/lib v0.3.0 // indirect\n", r.Read("tools/go.mod"))
	assert.Contains(t, r.Read("go.work"), "x.example/lib v0.3.0 => ./lib")
	assert.NotContains(t, r.Read("go.work"), "v0.2.0")
	assert.Equal(t, "package main\n\nconst version = \"0.4.1\" // printed\n\nconst formatVersion = \"1.0.0\"\n", r.Read("app/main.go"))
	file, err := release.ReadFile(r.Root)
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"lib": {"v0.2.0", "v0.3.0"}, "app": {"v0.4.0", "v0.4.1"}}, file.Releases)
}

func TestAModuleKeepsItsPinsUntilItIsBumped(t *testing.T) {
	r, _, _ := newWorkspace(t, released)
	bump := func(name string, needs map[string]release.Need) []string {
		workspace, history := read(r)
		steps, err := workspace.Plan(history.File, needs, nil, nil)
		require.NoError(t, err)
		edited, err := workspace.Bump(t.Context(), history, workspace.Select(steps, []string{name}), nil)
		require.NoError(t, err)
		return edited
	}
	edited := bump("lib", map[string]release.Need{"lib": release.Extended, "app": release.Edited})
	assert.Equal(t, []string{"go.work", "releases.json", "releases/lib-v0.3.0.md", "tools/go.mod", "tools/go.sum"}, edited)
	assert.Equal(t, 1, strings.Count(r.Read("go.work"), "x.example/lib v0.2.0 => ./lib"))
	assert.Equal(t, 1, strings.Count(r.Read("go.work"), "x.example/lib v0.3.0 => ./lib"))

	bump("app", map[string]release.Need{"app": release.Edited})
	assert.Contains(t, r.Read("app/go.mod"), "x.example/lib v0.3.0")
	assert.NotContains(t, r.Read("go.work"), "v0.2.0")
}

func TestARefusedBumpEditsNothing(t *testing.T) {
	r, workspace, history := newWorkspace(t, released)
	steps, err := workspace.Plan(history.File, nil, nil, map[string]string{"lib": "v0.3.0", "app": "v2.0.0"})
	require.NoError(t, err)
	_, err = workspace.Bump(t.Context(), history, steps, nil)
	assert.ErrorContains(t, err, "major version")
	assert.Empty(t, r.Git("status", "--porcelain"))
}

func TestSumsAreThoseOfTheCommittedModule(t *testing.T) {
	r, workspace, history := newWorkspace(t, released)
	r.Write("LICENSE", "Terms.\n")
	r.Write(".gitignore", "*.log\n")
	r.Write("lib/ignored.log", "")
	r.Write("lib/untracked.go", "package lib\n")
	steps, err := workspace.Plan(history.File, nil, nil, map[string]string{"lib": "v1.0.0", "app": "v1.0.0"})
	require.NoError(t, err)
	assert.True(t, steps[0].EntersV1())
	_, err = workspace.Bump(t.Context(), history, steps, nil)
	require.NoError(t, err)

	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromVCS(&archive, module.Version{Path: "x.example/lib", Version: "v1.0.0"}, r.Root, r.Commit("Release"), "lib"))
	r.Write("lib.zip", archive.String())
	want, err := dirhash.HashZip(r.Path("lib.zip"), dirhash.Hash1)
	require.NoError(t, err)
	written := r.Read("app/go.sum")
	assert.Contains(t, written, "x.example/lib v1.0.0 "+want+"\n")

	r.Write("lib/untracked.go", "package lib // edited after its release\n")
	workspace, history = read(r)
	sums := func(text string) release.Sums {
		r.Write("app/go.sum", text)
		sums, err := workspace.Sums(t.Context(), history, workspace.Module("app"))
		require.NoError(t, err)
		return sums
	}
	assert.Equal(t, release.Sums{Text: written}, sums(strings.ReplaceAll(written, "\n", "\r\n")))
	assert.Equal(t, release.Sums{Text: written, Lacking: true}, sums(""))
	assert.Equal(t, []string{"x.example/lib v1.0.0 h1:other="}, sums(strings.Replace(written, want, "h1:other=", 1)).Wrong)
	assert.Equal(t, release.Sums{Text: written}, sums(written+"x.example/lib v1.0.0-rc1 h1:other=\n"), "another version's line is only stale")
}

func TestNotes(t *testing.T) {
	r, workspace, history := newWorkspace(t, released)
	steps, err := workspace.Plan(history.File, nil, nil, map[string]string{"lib": "v0.2.1", "app": "v0.5.0"})
	require.NoError(t, err)
	const preview = "rendered hooks: app asset preview --host one --profile p.json renders s.json "
	_, err = workspace.Bump(t.Context(), history, steps, map[string][]string{"app": {
		"commands: app list --shell", "commands: app list --shell posix", "commands: app show --shell posix", "commands: app watch",
		preview + "hooks.AfterTool[0].hooks[0].command", preview + "hooks.AfterTool[0].hooks[0].type", preview + `hooks "chat.params"`,
		"ledger: app ledger ledger.Entry receipt.event value tool.called", "retired: app apply",
		"stored files: app store memory.format=2", "exit codes: app profile (JSON) tools", "protocol: profile notes",
		"JSON output: app output command.report steps[].event value tool.called", "bridge fields: app bridge bridge.output marks",
	}})
	require.NoError(t, err)
	assert.Contains(t, r.Read("releases/lib-v0.2.1.md"), "## What you must do\n\nNothing.\n")
	assert.Contains(t, r.Read("releases/app-v0.5.0.md"), "## What you must do\n\nFollow [the upgrade steps](../docs/operating.md#upgrade)")
	items := regexp.MustCompile(`(?m)^(- |## ).*`).FindAllString(r.Read("releases/app-v0.5.0.md"), -1)
	assert.Equal(t, []string{
		"## What you must do", "- `app apply`", "- `one`: `AfterTool`, `chat.params`",
		"- `app profile`: `tools`", "- `tool.called`", "- `memory`: `2`", "- `lib`: `v0.2.1`",
		"## Added", "- `--shell`: `posix`", "- `app list`: `--shell`", "- `app`: `watch`", "- `event`: `tool.called`", "- `app profile`: `tools`",
		"- `notes`",
	}, items)
}

func TestReadFile(t *testing.T) {
	r := repotest.New(t)
	for text, want := range map[string]string{
		`{"schema_version": "lifeloop.releases.v2", "other": 1}`:                              "this gate reads",
		`{"schema_version": "lifeloop.releases.v1", "release": {}}`:                           "unknown field",
		`{"schema_version": "lifeloop.releases.v1", "releases": {"a": ["0.1.0"]}}`:            "not a version",
		`{"schema_version": "lifeloop.releases.v1", "releases": {"a": ["v0.2.0", "v0.1.0"]}}`: "oldest first",
	} {
		r.Write(release.FileName, text)
		_, err := release.ReadFile(r.Root)
		assert.ErrorContains(t, err, want)
	}
	r.Write(release.FileName, "\ufeff{\"schema_version\": \"lifeloop.releases.v1\",\r\n\"releases\": {\"a\": [\"v0.1.0\"]}}\r\n")
	file, err := release.ReadFile(r.Root)
	require.NoError(t, err)
	assert.Equal(t, "v0.1.0", file.Latest("a"))
}

func TestBaselines(t *testing.T) {
	r := repotest.New(t)
	promised := func() (commits []string) {
		history, err := release.ReadHistory(t.Context(), r.Repo)
		require.NoError(t, err)
		for _, rel := range history.Promised("lib") {
			commit, err := history.Baseline(rel)
			require.NoError(t, err)
			commits = append(commits, commit)
		}
		return commits
	}
	r.Commit("Start")
	list(r, `"lib": ["v0.1.0"]`)
	assert.Empty(t, promised(), "an uncommitted listing has no baseline")
	first := r.Commit("Release")
	list(r, `"lib": ["v0.1.0", "v0.2.0"]`)
	second := r.Commit("Release again")
	assert.Equal(t, []string{second, first}, promised(), "an untagged release may hold a break")

	tagged := r.Commit("Go on")
	r.Git("tag", "--annotate", "--message", "Release", "lib/v0.2.0")
	assert.Equal(t, []string{tagged, first}, promised(), "so may one that is tagged at HEAD")
	r.Commit("Go on")
	assert.Equal(t, []string{tagged}, promised())

	list(r, `"lib": ["v0.2.0"]`)
	history, err := release.ReadHistory(t.Context(), r.Repo)
	require.NoError(t, err)
	assert.Equal(t, []string{"v0.1.0"}, history.Dropped("lib"))
}
