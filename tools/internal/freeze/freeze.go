// Package freeze checks that the working tree keeps what each module's
// releases promised.
package freeze

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface"
)

// Options say what to check.
type Options struct {
	// Base, if set, is the revision to compare with in place of the releases.
	Base string
	// Modules are folders. With none, all are checked.
	Modules []string
	// Check, if set, is the one surface to compare. The needs are then incomplete.
	Check string
	// Bumping lets a client need its siblings as they are, since a bump is about
	// to pin those, and checks an unreleased module against itself.
	Bumping bool
}

func (o Options) chooses(s surface.Surface) bool { return o.Check == "" || o.Check == s.Name }

// A Report is the outcome for the modules that were checked.
type Report struct {
	Results []check.Result
	Needs   map[string]release.Need
	// Behind says why, for each module that needs newer siblings than it pins.
	Behind map[string]string
	// Changes lists for the notes, as "KIND: SUBJECT", what is new in each module
	// since its newest baseline.
	Changes map[string][]string
}

// A Gate compares one working tree with its past.
type Gate struct {
	Workspace *release.Workspace
	History   *release.History

	repo    *repo.Repo
	scratch string
	working *source.Tree
	// slots bounds the checks that run at once.
	slots chan struct{}
}

// Open reads the workspace and its releases. The caller must call Close.
func Open(ctx context.Context, r *repo.Repo) (*Gate, error) {
	workspace, workspaceErr := release.ReadWorkspace(r.Root)
	history, err := release.ReadHistory(ctx, r)
	if err := errors.Join(workspaceErr, err); err != nil {
		return nil, err
	}
	g := &Gate{Workspace: workspace, History: history, repo: r, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	if g.scratch, err = os.MkdirTemp("", "lifeloop-gate"); err != nil {
		return nil, err
	}
	// An overlay applies only under the path by which go knows a file.
	if g.scratch, err = filepath.EvalSymlinks(g.scratch); err != nil {
		return nil, err
	}
	g.working = &source.Tree{Root: r.Root, Scratch: g.scratch}
	return g, nil
}

// Close removes what the gate exported and built.
func (g *Gate) Close() error { return os.RemoveAll(g.scratch) }

// Modules returns the modules that names give as folders, or all of them. A
// module that was released and has left the workspace is still one.
func (g *Gate) Modules(names ...string) ([]string, error) {
	var all []string
	for _, m := range g.Workspace.Modules() {
		all = append(all, m.Name)
	}
	for _, name := range g.History.Modules() {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	if len(names) == 0 {
		return all, nil
	}
	var chosen []string
	for _, name := range names {
		i := slices.IndexFunc(all, func(m string) bool { return m == path.Clean(name) || path.Base(m) == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown module %q; expected one of %s", name, strings.Join(all, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// Run checks the modules. It fails only for options that name nothing.
func (g *Gate) Run(ctx context.Context, options Options) (Report, error) {
	modules, err := g.Modules(options.Modules...)
	if err != nil {
		return Report{}, err
	}
	if options.Check != "" && !slices.ContainsFunc(modules, func(m string) bool { return slices.ContainsFunc(surface.Of(m), options.chooses) }) {
		return Report{}, fmt.Errorf("--check: %s has no surface %q", strings.Join(modules, ", "), options.Check)
	}
	again := "gate freeze"
	if options.Base != "" {
		again += " --base " + shellquote.Join(options.Base)
		if options.Base, err = g.repo.Resolve(ctx, options.Base); err != nil {
			return Report{}, fmt.Errorf("--base: %w", err)
		}
	}
	log.Print("building and comparing the modules")
	runs := make([]moduleRun, len(modules))
	var group sync.WaitGroup
	for i, module := range modules {
		runs[i] = moduleRun{Gate: g, module: module, options: options, retired: map[string]bool{}}
		group.Go(func() { runs[i].run(ctx) })
	}
	group.Wait()
	report := Report{Needs: map[string]release.Need{}, Behind: map[string]string{}, Changes: map[string][]string{}}
	for _, run := range runs {
		report.Results = append(report.Results, check.Direct(run.results, again)...)
		report.Needs[run.module], report.Behind[run.module], report.Changes[run.module] = run.need, run.behind, run.changes
		if !check.Overall(run.results).Passes() {
			report.Needs[run.module] = release.Blocked
		}
	}
	return report, ctx.Err()
}

// tree returns a commit's files.
func (g *Gate) tree(ctx context.Context, commit string) (*source.Tree, error) {
	return source.Once(g.working, "export "+commit, func() (*source.Tree, error) {
		t := &source.Tree{Root: filepath.Join(g.scratch, commit), Scratch: g.scratch}
		return t, g.repo.Export(ctx, commit, t.Root)
	})
}

// inSlot waits for a free core, and then works.
func (g *Gate) inSlot(work func()) {
	g.slots <- struct{}{}
	defer func() { <-g.slots }()
	work()
}
