package freeze

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
)

// lostReleases finds what would leave a released module with no baseline.
func (m *moduleRun) lostReleases() []check.Finding {
	if m.Workspace.Module(m.module) == nil {
		return []check.Finding{{Subject: m.module, Problem: "has a release, and is not in go.work", Remedy: "restore the module"}}
	}
	var findings []check.Finding
	for _, version := range m.History.Dropped(m.module) {
		findings = append(findings, check.Finding{
			Subject: m.module + "/" + version, Problem: "was listed, and is gone from " + release.FileName,
			Remedy: "list it again; a release cannot be taken back",
		})
	}
	return findings
}

// checkVersions checks that the module pins releases of its siblings, and that
// its programs print its own newest.
func (m *moduleRun) checkVersions(ctx context.Context) {
	const useBump = "undo the hand edit, and change versions with gate bump"
	module, latest := m.Workspace.Module(m.module), m.History.Latest(m.module)
	var findings []check.Finding
	if module.Replaces {
		findings = append(findings, check.Finding{Subject: m.module + "/go.mod", Problem: "has a replace line, which go install refuses", Remedy: "move it to go.work"})
	}
	for _, sibling := range slices.Sorted(maps.Keys(module.Pins)) {
		if pin, listed := module.Pins[sibling], m.History.Releases[sibling]; len(listed) > 0 && !slices.Contains(listed, pin) {
			findings = append(findings, check.Finding{Subject: m.module + "/go.mod", Problem: fmt.Sprintf("pins %s %s, which is no release", sibling, pin), Remedy: useBump})
		}
	}
	if latest == "" {
		m.judge("versions", "no release is recorded", findings, nil)
		return
	}
	printed, err := m.side.Versions(ctx)
	for _, program := range slices.Sorted(maps.Keys(printed)) {
		if regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(printed[program]) != strings.TrimPrefix(latest, "v") {
			findings = append(findings, check.Finding{Subject: program + " version", Problem: fmt.Sprintf("prints %q, and the newest release is %s", printed[program], latest), Remedy: useBump})
		}
	}
	m.judge("versions", "at "+latest, findings, err)
}
