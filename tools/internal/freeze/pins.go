package freeze

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// The cli ships the manifests, which contract holds.
const (
	cliModule       = "cli"
	contractModule  = "contract"
	manifestsFolder = contractModule + "/manifests"
)

// checkPins finds whether the module needs newer siblings than it pins. It
// builds it as a stranger would: outside the workspace, from its own go.mod, on
// its siblings as they were released.
func (m *moduleRun) checkPins(ctx context.Context) {
	pins := m.Workspace.Module(m.module).Pins
	if len(pins) == 0 {
		return
	}
	var labels []string
	for _, sibling := range slices.Sorted(maps.Keys(pins)) {
		labels = append(labels, sibling+" "+pins[sibling])
	}
	detail := strings.Join(labels, ", ")

	findings, err := m.buildAlone(ctx, pins)
	if len(findings) > 0 {
		m.behind = "it does not build on " + detail
		if m.mayOutgrowPins() {
			detail = "on its siblings as they are"
			findings, err = m.buildAlone(ctx, nil)
		}
	} else if err == nil && m.module == cliModule {
		err = m.checkManifestsShipped(ctx, pins[contractModule])
	}
	m.judge("pinned build", detail, findings, err)
}

// mayOutgrowPins reports whether the module may use a sibling's unreleased API.
// A client stands in for a stranger's, so it may not until it is being bumped.
func (m *moduleRun) mayOutgrowPins() bool {
	switch {
	case m.options.Bumping:
		return true
	case strings.HasPrefix(m.module, "clients/"):
		return false
	}
	// A base does not tell whether the module has changed since its release.
	return m.changed || m.options.Base != ""
}

func (m *moduleRun) checkManifestsShipped(ctx context.Context, pin string) error {
	commit, err := m.History.Baseline(m.History.Release(contractModule, pin))
	if commit == "" {
		return err
	}
	changed, err := m.repo.Changed(ctx, commit, manifestsFolder)
	if changed {
		m.behind = "it must ship the changed manifests"
	}
	return err
}

// buildAlone builds the module on these versions of its siblings, and on the
// working tree's for any that has none.
func (m *moduleRun) buildAlone(ctx context.Context, versions map[string]string) ([]check.Finding, error) {
	dir, err := m.pinnedCopy(ctx, versions)
	if err != nil {
		return nil, err
	}
	cmd := m.working.Go(ctx, m.module, "-C", dir, "build", "./...")
	cmd.Env = append(cmd.Env, "GOWORK=off")
	_, failure := repo.Output(cmd)
	if failure == nil {
		return nil, nil
	}
	// With versions, the cause is most often a sibling's new API, which tidying cannot bring.
	next := "make tidy"
	if versions != nil {
		next = "gate bump"
	}
	return []check.Finding{{
		Subject: m.module + "/go.mod", Problem: "does not build outside the workspace: " + failure.Error(),
		Remedy: "run make tidy; if it needs a sibling's unreleased change, run gate bump", Next: next,
	}}, nil
}

// pinnedCopy copies the module, with a go.mod that finds each sibling on disk,
// since none need be published.
func (m *moduleRun) pinnedCopy(ctx context.Context, versions map[string]string) (string, error) {
	dir, err := os.MkdirTemp(m.scratch, "pins")
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, os.DirFS(m.working.Path(m.module))); err != nil {
		return "", err
	}
	edit := []string{"mod", "edit", "-fmt"}
	for sibling, pin := range m.Workspace.Module(m.module).Pins {
		tree, err := m.released(ctx, sibling, versions[sibling])
		if err != nil {
			return "", err
		}
		// Go wants no pin to be lower than another sibling's pin of the same module.
		version := cmp.Or(versions[sibling], m.History.Latest(sibling), pin)
		path := m.Workspace.Module(sibling).Path
		edit = append(edit, "-require", path+"@"+version, "-replace", path+"="+tree.Path(sibling))
	}
	_, err = repo.Output(m.working.Go(ctx, m.module, append(edit, filepath.Join(dir, "go.mod"))...))
	return dir, err
}

// released returns the tree that holds a version: the working tree, for one
// that is yet to be committed.
func (m *moduleRun) released(ctx context.Context, module, version string) (*source.Tree, error) {
	commit, err := m.History.Baseline(m.History.Release(module, version))
	if commit == "" {
		return m.working, err
	}
	return m.tree(ctx, commit)
}
