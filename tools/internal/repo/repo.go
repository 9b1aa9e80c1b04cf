// Package repo reads a git repository. It writes nothing there but tags.
package repo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is a git work tree.
type Repo struct {
	Root string
}

// Open returns the work tree that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	root, err := (&Repo{Root: dir}).git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("run this in a git clone of Lifeloop: %w", err)
	}
	return &Repo{Root: filepath.FromSlash(root)}, nil
}

// Path returns the absolute path of a slash-separated path in the work tree.
func (r *Repo) Path(name string) string {
	return filepath.Join(r.Root, filepath.FromSlash(name))
}

// Resolve returns the hash of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q names no commit", rev)
	}
	return commit, nil
}

// Shallow reports whether the clone lacks part of its history.
func (r *Repo) Shallow(ctx context.Context) (bool, error) {
	answer, err := r.git(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// Revisions lists the commits up to HEAD that wrote a file, oldest first.
func (r *Repo) Revisions(ctx context.Context, name string) ([]string, error) {
	commits, err := r.git(ctx, "log", "--format=%H", "--no-show-signature", "--topo-order", "--reverse", "--full-history", "HEAD", "--", name)
	return strings.Fields(commits), err
}

// Show returns a file as a commit has it, or nothing if it has none.
func (r *Repo) Show(ctx context.Context, commit, name string) (string, error) {
	if entry, err := r.git(ctx, "ls-tree", commit, "--", name); entry == "" {
		return "", err
	}
	return r.git(ctx, "cat-file", "blob", commit+":"+name)
}

// Export writes a commit's files into dir.
func (r *Repo) Export(ctx context.Context, commit, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// An index of our own leaves the user's alone.
	index := dir + ".index"
	defer os.Remove(index)
	cmd := r.command(ctx, "--work-tree="+dir, "-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u", commit)
	cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+index)
	_, err := Output(cmd)
	return err
}

// Changed reports whether the working tree's dir differs from a commit's.
func (r *Repo) Changed(ctx context.Context, commit, dir string) (bool, error) {
	edited, diffErr := r.git(ctx, "diff", "--name-only", commit, "--", dir)
	added, listErr := r.git(ctx, "ls-files", "--others", "--exclude-standard", "--", dir)
	return edited+added != "", errors.Join(diffErr, listErr)
}

// Dirty reports whether anything outside one top-level folder is uncommitted.
func (r *Repo) Dirty(ctx context.Context, except string) (bool, error) {
	status, err := r.git(ctx, "status", "--porcelain", "--untracked-files=all", "--", ".", ":(exclude)"+except)
	return status != "", err
}

// Digest identifies a commit's files, but for one top-level folder. Unlike the
// commit's hash, it survives a rebase that changes no file.
func (r *Repo) Digest(ctx context.Context, commit, except string) (string, error) {
	entries, err := r.git(ctx, "ls-tree", "-z", commit)
	hash := sha256.New()
	for entry := range strings.SplitAfterSeq(entries, "\x00") {
		if !strings.HasSuffix(entry, "\t"+except+"\x00") {
			hash.Write([]byte(entry))
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

// Tags lists the names of all tags.
func (r *Repo) Tags(ctx context.Context) ([]string, error) {
	names, err := r.git(ctx, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags")
	return strings.Fields(names), err
}

// CreateTags makes all the tags, each a name and its commit, or none. They are
// lightweight, and so need no git identity.
func (r *Repo) CreateTags(ctx context.Context, commits map[string]string) error {
	var script bytes.Buffer
	for name, commit := range commits {
		fmt.Fprintf(&script, "create refs/tags/%s %s\n", name, commit)
	}
	cmd := r.command(ctx, "update-ref", "--stdin")
	cmd.Stdin = &script
	_, err := Output(cmd)
	return err
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return Output(r.command(ctx, args...))
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = append(cmd.Environ(), "GIT_OPTIONAL_LOCKS=0")
	return cmd
}
