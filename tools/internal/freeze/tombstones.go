package freeze

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/tombstone"
)

// checkTombstones checks each tombstone's form, and runs each command that
// must still redirect.
func (m *moduleRun) checkTombstones(ctx context.Context, newest baseline) {
	all, findings := tombstone.Read(m.working.Root)
	var err error
	count := 0
	for _, t := range all {
		if m.Workspace.Module(t.Module) == nil {
			findings = append(findings, check.Finding{Subject: t.File, Problem: fmt.Sprintf("there is no module %q", t.Module), Remedy: "give the module's folder"})
		}
		if t.Module != m.module {
			continue
		}
		count++
		if _, err := os.Stat(newest.tree.Path(t.File)); err != nil {
			m.changes = append(m.changes, "tombstone: "+t.File+" "+strings.Join(t.Covers, "`, `"))
		}
		if t.Redirect == "" {
			continue
		}
		known := len(findings)
		for _, old := range t.Covers {
			if covers(m.expiredIn(newest), old) {
				continue
			}
			redirects, runErr := m.side.Redirects(ctx, old, t.Redirect)
			if err = errors.Join(err, runErr); !redirects && runErr == nil {
				findings = append(findings, check.Finding{
					Subject: old, Problem: "no longer points to " + t.Redirect,
					Remedy: fmt.Sprintf("keep the redirect until %s is released, as %s says", t.RemovableAfter, t.File),
				})
			}
		}
		if len(findings) == known && err == nil {
			m.redirected = append(m.redirected, t)
		}
	}
	if count > 0 || len(findings) > 0 || err != nil {
		m.judge("tombstones", fmt.Sprintf("%d read", count), findings, err)
	}
}

// expiredIn returns the tombstones whose criterion a baseline meets. They are
// read from there, so that one written together with a removal excuses nothing.
func (m *moduleRun) expiredIn(base baseline) []tombstone.Tombstone {
	all, _ := tombstone.Read(base.tree.Root) // one that cannot be read excuses nothing
	return slices.DeleteFunc(all, func(t tombstone.Tombstone) bool { return t.Module != m.module || !t.Met(base.version) })
}
