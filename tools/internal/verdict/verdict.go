// Package verdict saves what the gates said of one tree, and decides what a
// saved verdict is still good for.
package verdict

import (
	"cmp"
	"context"
	"os/exec"
	"time"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

const schemaVersion = "lifeloop.verdict.v1"

// A Verdict is the results of all gates, bound to what they ran on.
type Verdict struct {
	SchemaVersion string       `json:"schema_version"`
	Status        check.Status `json:"status"`
	At            time.Time    `json:"at"`
	Binding
	Results []check.Result `json:"results"`

	// File is where it is saved, from the repository's root.
	File string `json:"-"`
}

// A Binding is what a verdict depends on.
type Binding struct {
	// Tree is a digest of the committed files, saved verdicts aside. It covers
	// the gate's own source.
	Tree string `json:"tree"`
	// Commit is for people. A rebase may lose it.
	Commit string `json:"commit"`
	// Dirty reports uncommitted changes, which Tree does not cover.
	Dirty bool `json:"dirty"`
	// Tools maps go to its version. Tree covers the versions of the gate's libraries.
	Tools map[string]string `json:"tools"`
}

// bind returns the binding that a verdict would have now.
func bind(ctx context.Context, r *repo.Repo) (Binding, error) {
	commit, commitErr := r.Resolve(ctx, "HEAD")
	tree, digestErr := r.Digest(ctx, commit, Folder)
	dirty, dirtyErr := r.Changed(ctx, commit, ":(exclude)"+Folder)
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	cmd.Dir = r.Root
	toolchain, err := repo.Output(cmd)
	return Binding{Tree: tree, Commit: commit, Dirty: dirty, Tools: map[string]string{"go": toolchain}}, cmp.Or(commitErr, digestErr, dirtyErr, err)
}

// Reach runs the gates, and binds their results to the tree.
func Reach(ctx context.Context, r *repo.Repo, gates func() ([]check.Result, error)) (*Verdict, error) {
	before, err := bind(ctx, r)
	if err != nil {
		return nil, err
	}
	results, gatesErr := gates()
	after, err := bind(ctx, r)
	if err := cmp.Or(gatesErr, err); err != nil {
		return nil, err
	}
	before.Dirty = before.Dirty || after.Dirty || before.Tree != after.Tree
	at := time.Now().UTC().Truncate(time.Second)
	return &Verdict{SchemaVersion: schemaVersion, Status: check.Overall(results), At: at, Binding: before, Results: results}, nil
}

// Accepted reports whether the verdict is green, and for committed files alone.
func (v *Verdict) Accepted() bool {
	return v.Status == check.Green && check.Overall(v.Results) == check.Green && !v.Dirty
}
