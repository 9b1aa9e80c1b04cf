// Package verdict saves what the gates said of one tree, and decides what a
// saved verdict is still good for.
package verdict

import (
	"context"
	"errors"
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

// Bind returns the binding that a verdict would have now.
func Bind(ctx context.Context, r *repo.Repo) (Binding, error) {
	var b Binding
	var err error
	if b.Commit, err = r.Resolve(ctx, "HEAD"); err != nil {
		return b, err
	}
	var digestErr, dirtyErr error
	b.Tree, digestErr = r.Digest(ctx, b.Commit, Folder)
	b.Dirty, dirtyErr = r.Changed(ctx, b.Commit, ":(exclude)"+Folder)
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	cmd.Dir = r.Root
	toolchain, err := repo.Output(cmd)
	b.Tools = map[string]string{"go": toolchain}
	return b, errors.Join(digestErr, dirtyErr, err)
}

// Reach runs the gates, and binds their results to the tree.
func Reach(ctx context.Context, r *repo.Repo, gates func() ([]check.Result, error)) (*Verdict, error) {
	before, err := Bind(ctx, r)
	if err != nil {
		return nil, err
	}
	results, err := gates()
	if err != nil {
		return nil, err
	}
	after, err := Bind(ctx, r)
	if err != nil {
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
