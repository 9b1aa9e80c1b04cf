package freeze

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface"
	"github.com/lifeloop-dev/lifeloop/tools/internal/tombstone"
)

const restore = "restore it, or retire it with a tombstone in " + tombstone.Folder

// A moduleRun is the checks of one module.
type moduleRun struct {
	*Gate
	module  string
	options Options
	// side is the module in the working tree.
	side *surface.Side

	results []check.Result
	need    release.Need
	// changes lists what is new since the newest baseline.
	changes []string
	// changed is set if the module's files differ from its newest baseline's.
	changed bool
	// behind is why the module needs newer siblings than it pins, if it does.
	behind string
	// redirected holds the tombstones whose old commands point to the new.
	redirected []tombstone.Tombstone
	// retired holds the subjects whose breaks a tombstone has excused.
	retired map[string]bool
}

// A baseline is a commit to compare with.
type baseline struct {
	label, commit string
	tree          *source.Tree
	// version is the module's newest release there.
	version string
}

func (m *moduleRun) judge(name, detail string, findings []check.Finding, err error) {
	m.results = append(m.results, check.Judge(m.module, name, detail, findings, err))
}

func (m *moduleRun) run(ctx context.Context) {
	if findings := m.lostReleases(); len(findings) > 0 {
		m.judge("versions", "", findings, nil)
		return
	}
	baselines, err := m.baselines(ctx)
	if err != nil {
		m.judge("baseline", "", nil, err)
		return
	}
	if len(baselines) == 0 && m.options.Bumping {
		// A release that cannot be observed would leave the gate inconclusive for good.
		baselines = []baseline{{label: "itself", commit: "HEAD", tree: m.working}}
	}
	if len(baselines) == 0 {
		detail := "no release is recorded"
		if m.options.Base != "" {
			detail = "the base has no such module"
		} else if listed := m.History.Latest(m.module); listed != "" {
			detail = listed + " is listed, and not yet committed"
		}
		m.results = append(m.results, check.Result{Gate: m.module, Check: "baseline", Status: check.Unreleased, Detail: detail})
		return
	}
	if m.changed, err = m.repo.Changed(ctx, baselines[0].commit, m.module); err != nil {
		m.judge("baseline", "", nil, err)
	}
	m.inSlot(func() { m.side, err = surface.Load(ctx, m.working, m.module) })
	if err != nil {
		m.judge("build", "", nil, err)
		return
	}
	m.inSlot(func() {
		m.checkTombstones(ctx, baselines[0])
		if m.options.Check == "" {
			m.checkVersions(ctx)
			m.checkPins(ctx)
			m.checkSums(ctx)
		}
	})
	moved, changes := m.compare(ctx, baselines[0])
	m.changes = append(m.changes, changes...)
	for _, base := range baselines[1:] {
		m.compare(ctx, base)
	}
	// Otherwise what moved is a sibling's, and the release on its pins has none of it.
	if m.changed {
		m.need = max(moved, release.Edited)
	} else if m.behind != "" {
		m.need = moved
	}
}

// baselines returns the commits to compare with, newest first.
func (m *moduleRun) baselines(ctx context.Context) ([]baseline, error) {
	if m.options.Base != "" {
		base := baseline{label: fmt.Sprintf("%.7s", m.options.Base), commit: m.options.Base}
		tree, err := m.tree(ctx, base.commit)
		if _, missing := os.Stat(tree.Path(m.module + "/go.mod")); err != nil || missing != nil {
			return nil, err
		}
		if file, err := release.ReadFile(tree.Root); err == nil {
			base.version = file.Latest(m.module)
		}
		base.tree = tree
		return []baseline{base}, nil
	}
	var baselines []baseline
	for _, r := range m.History.Promised(m.module) {
		base, err := m.released(ctx, r.Module, r.Version)
		if err != nil {
			return nil, err
		}
		baselines = append(baselines, base)
	}
	return baselines, nil
}

// released finds a version: in the working tree, if it is yet to be committed.
func (g *Gate) released(ctx context.Context, module, version string) (base baseline, err error) {
	base = baseline{label: version, version: version, tree: g.working}
	if base.commit, err = g.History.Baseline(g.History.Release(module, version)); base.commit != "" {
		base.tree, err = g.tree(ctx, base.commit)
	}
	return base, err
}

// compare judges each surface against one baseline.
func (m *moduleRun) compare(ctx context.Context, base baseline) (need release.Need, changes []string) {
	pair := surface.Pair{New: m.side}
	var err error
	m.inSlot(func() { pair.Old, err = surface.Load(ctx, base.tree, m.module) })
	if err != nil {
		m.judge("baseline", base.label, nil, err)
		return release.Unchanged, nil
	}
	surfaces := slices.DeleteFunc(surface.Of(m.module), func(s surface.Surface) bool { return !m.options.chooses(s) })
	diffs, errs := make([]surface.Diff, len(surfaces)), make([]error, len(surfaces))
	var group sync.WaitGroup
	for i, s := range surfaces {
		group.Go(func() {
			m.inSlot(func() { diffs[i], errs[i] = s.Compare(ctx, pair) })
		})
	}
	group.Wait()

	expired := m.expiredIn(base)
	for i, diff := range diffs {
		for _, change := range diff.Additions {
			changes = append(changes, surfaces[i].Name+": "+change.Subject)
		}
		var findings []check.Finding
		for _, change := range diff.Breaks {
			// What a newer release let go is gone from the older ones' promises too.
			if m.retired[change.Subject] || covers(m.redirected, change.Subject) || covers(expired, change.Subject) {
				m.retired[change.Subject] = true
				changes = append(changes, "retired: "+change.Subject)
				continue
			}
			findings = append(findings, check.Finding{Subject: change.Subject, Problem: change.What, Remedy: cmp.Or(change.Remedy, restore)})
		}
		detail := fmt.Sprintf("%s: %d compared", base.label, diff.Compared)
		if n := len(diff.Additions); n > 0 {
			need, detail = max(need, release.Extended), fmt.Sprintf("%s, %d added", detail, n)
		}
		if n := len(diff.Breaks) - len(findings); n > 0 {
			need, detail = release.Retired, fmt.Sprintf("%s, %d retired", detail, n)
		}
		if errs[i] != nil {
			detail = base.label
		}
		m.judge(surfaces[i].Name, detail, findings, errs[i])
	}
	return need, changes
}

func covers(tombstones []tombstone.Tombstone, subject string) bool {
	return slices.ContainsFunc(tombstones, func(t tombstone.Tombstone) bool { return t.Names(subject) })
}
