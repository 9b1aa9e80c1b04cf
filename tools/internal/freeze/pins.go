package freeze

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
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
		// A base does not tell whether the module has changed since its release.
		changed := m.changed || m.options.Base != ""
		// A client stands in for a stranger's, so it may use a sibling's unreleased API only in a bump.
		if m.options.Bumping || changed && !strings.HasPrefix(m.module, "clients/") {
			detail = "on its siblings as they are"
			findings, err = m.buildAlone(ctx, nil)
		}
	} else if err == nil && m.module == "cli" {
		err = m.checkManifestsShipped(ctx, pins["contract"])
	}
	m.judge("pinned build", detail, findings, err)
}

// The cli ships the manifests, which contract holds.
func (m *moduleRun) checkManifestsShipped(ctx context.Context, pin string) error {
	commit, err := m.History.Baseline(m.History.Release("contract", pin))
	if commit == "" {
		return err
	}
	changed, err := m.repo.Changed(ctx, commit, "contract/manifests")
	if changed {
		m.behind = "it must ship the changed manifests"
	}
	return err
}

// buildAlone builds a copy of the module on these versions of its siblings, and
// on the working tree's for any that has none. The copy's go.mod finds each
// sibling on disk, since none need be published.
func (m *moduleRun) buildAlone(ctx context.Context, versions map[string]string) ([]check.Finding, error) {
	dir := filepath.Join(m.scratch, "pins-"+rand.Text())
	if err := os.CopyFS(dir, os.DirFS(m.working.Path(m.module))); err != nil {
		return nil, err
	}
	edit := []string{"mod", "edit", "-fmt"}
	for sibling, pin := range m.Workspace.Module(m.module).Pins {
		base, err := m.released(ctx, sibling, versions[sibling])
		if err != nil {
			return nil, err
		}
		// Go wants no pin to be lower than another sibling's pin of the same module.
		version := cmp.Or(versions[sibling], m.History.Latest(sibling), pin)
		path := m.Workspace.Module(sibling).Path
		edit = append(edit, "-require", path+"@"+version, "-replace", path+"="+base.tree.Path(sibling))
	}
	if _, err := repo.Output(m.working.Go(ctx, m.module, append(edit, filepath.Join(dir, "go.mod"))...)); err != nil {
		return nil, err
	}
	build := m.working.Go(ctx, m.module, "-C", dir, "build", "./...")
	build.Env = append(build.Env, "GOWORK=off")
	_, failure := repo.Output(build)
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

// checkSums judges the siblings' lines in go.sum. A bump rewrites them, so there
// a wrong or missing line is only a reason to release the module.
func (m *moduleRun) checkSums(ctx context.Context) {
	sums, err := m.Workspace.Sums(ctx, m.History, m.Workspace.Module(m.module))
	var findings []check.Finding
	for _, line := range sums.Wrong {
		findings = append(findings, check.Finding{
			Subject: m.module + "/go.sum", Problem: "has a checksum that is not the release's: " + line,
			Remedy: "restore the line, or release the module with true ones", Next: "gate bump " + m.module,
		})
	}
	if m.options.Bumping && (sums.Lacking || findings != nil) {
		m.behind = cmp.Or(m.behind, "its go.sum needs its siblings' checksums")
	} else if findings != nil || err != nil {
		m.judge("sibling checksums", "", findings, err)
	}
}
