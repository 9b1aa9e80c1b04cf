// Package repo reads a git repository. It makes no commit, and leaves the index alone.
package repo

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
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

// Export writes a commit's files into dir, with the line endings that git stores.
func (r *Repo) Export(ctx context.Context, commit, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	_, err := r.withOwnIndex(ctx, []string{
		"--work-tree=" + dir, "-c", "core.sparseCheckout=false", "-c", "core.autocrlf=input", "-c", "core.eol=lf",
		"read-tree", "--reset", "-u", commit,
	})
	return err
}

// Snapshot returns the tree that committing every change would give.
func (r *Repo) Snapshot(ctx context.Context) (string, error) {
	return r.withOwnIndex(ctx, []string{"read-tree", "HEAD"}, []string{"add", "--all"}, []string{"write-tree"})
}

// withOwnIndex runs git commands in turn, and returns what the last one printed.
func (r *Repo) withOwnIndex(ctx context.Context, commands ...[]string) (output string, err error) {
	index := filepath.Join(os.TempDir(), "lifeloop-index-"+rand.Text())
	defer os.Remove(index)
	for _, args := range commands {
		cmd := r.command(ctx, args...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
		if output, err = Output(cmd); err != nil {
			break
		}
	}
	return output, err
}

// Changed reports whether the working tree differs from a commit under a pathspec.
func (r *Repo) Changed(ctx context.Context, commit, pathspec string) (bool, error) {
	edited, diffErr := r.git(ctx, "diff", "--name-only", commit, "--", pathspec)
	added, listErr := r.git(ctx, "ls-files", "--others", "--exclude-standard", "--", pathspec)
	return edited+added != "", errors.Join(diffErr, listErr)
}

// Descends reports whether git finds a commit to be ancestor, or to follow it.
func (r *Repo) Descends(ctx context.Context, commit, ancestor string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// Same reports whether git finds two commits alike under the paths.
func (r *Repo) Same(ctx context.Context, a, b string, paths ...string) bool {
	_, err := r.git(ctx, append([]string{"diff-tree", "-r", "--quiet", a, b, "--"}, paths...)...)
	return err == nil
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

// Output runs a tool and returns what it printed, trimmed. An error carries
// the tool's stderr.
func Output(cmd *exec.Cmd) (string, error) {
	output, err := scratch.Output(cmd)
	return strings.TrimSpace(output), err
}
