package freeze

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// checkPins builds a client as a stranger would: outside the workspace, from
// its own go.mod, on its siblings as they were released.
func (m *moduleRun) checkPins(ctx context.Context) {
	modfile, pins, err := m.pinnedModfile(ctx)
	var findings []check.Finding
	if err == nil {
		cmd := m.working.Go(ctx, m.module, "build", "-modfile", modfile, "./...")
		cmd.Env = append(cmd.Env, "GOWORK=off")
		if _, failure := repo.Output(cmd); failure != nil {
			// What does not build in the workspace either says nothing of its pins.
			if _, err = m.working.Packages(ctx, m.module); err == nil {
				findings = append(findings, check.Finding{
					Subject: m.module + "/go.mod", Problem: "does not build outside the workspace: " + failure.Error(),
					Remedy: "run make tidy; if it needs a sibling's unreleased change, run gate bump",
				})
			}
		}
	}
	m.judge("pinned build", strings.Join(pins, ", "), findings, err)
}

// pinnedModfile writes a copy of go.mod that finds each sibling's pinned
// version on disk, since none need be published.
func (m *moduleRun) pinnedModfile(ctx context.Context) (modfile string, pins []string, err error) {
	dir, err := os.MkdirTemp(m.scratch, "pins")
	if err != nil {
		return "", nil, err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(m.working.Path(m.module + "/" + name))
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o600)); err != nil {
			return "", nil, err
		}
	}
	modfile = filepath.Join(dir, "go.mod")
	edit, pinned := []string{"mod", "edit", "-fmt"}, m.Workspace.Module(m.module).Pins
	for _, sibling := range slices.Sorted(maps.Keys(pinned)) {
		tree, err := m.released(ctx, sibling, pinned[sibling])
		if err != nil {
			return "", nil, err
		}
		edit = append(edit, "-replace", m.Workspace.Module(sibling).Path+"="+tree.Path(sibling))
		pins = append(pins, sibling+" "+pinned[sibling])
	}
	_, err = repo.Output(m.working.Go(ctx, m.module, append(edit, modfile)...))
	return modfile, pins, err
}

// released returns the tree that holds a version: the working tree, for one
// that is yet to be committed.
func (m *moduleRun) released(ctx context.Context, module, version string) (*source.Tree, error) {
	releases := m.History.Of(module)
	i := slices.IndexFunc(releases, func(r release.Release) bool { return r.Version == version })
	if i < 0 || m.options.Bumping {
		return m.working, nil
	}
	commit, err := m.History.Baseline(releases[i])
	if commit == "" {
		return m.working, err
	}
	return m.tree(ctx, commit)
}
