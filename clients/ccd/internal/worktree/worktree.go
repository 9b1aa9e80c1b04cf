// Package worktree reads the state of a git work tree.
package worktree

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const gitTimeout = 1500 * time.Millisecond

// A Status is a work tree's branch and its uncommitted changes.
type Status struct {
	Branch  string
	Changes []Change
}

// A Change is one changed path.
type Change struct{ Kind, Path string }

// Branch returns the branch of the work tree at root without running git, or ""
// if it is on none or its files do not say.
func Branch(root string) string {
	gitDir := filepath.Join(root, ".git")
	if linked := field(gitDir, "gitdir: "); filepath.IsAbs(linked) {
		gitDir = linked
	} else if linked != "" {
		gitDir = filepath.Join(root, linked)
	}
	// A reftable repository keeps a placeholder in HEAD.
	if branch := field(filepath.Join(gitDir, "HEAD"), "ref: refs/heads/"); branch != ".invalid" {
		return branch
	}
	return ""
}

func field(path, prefix string) string {
	data, _ := os.ReadFile(path) // a folder or a missing file has no such field
	if value, ok := strings.CutPrefix(string(data), prefix); ok {
		return strings.TrimSpace(value)
	}
	return ""
}

// Read asks git for the status of the work tree at root. Outside git it is
// empty. If git fails, the status still has the branch.
func Read(root string) (Status, error) {
	status := Status{Branch: Branch(root)}
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		return status, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	// Take no lock that the agent's own git could trip over, and start no monitor.
	git := exec.CommandContext(ctx, "git", "--no-optional-locks", "-c", "core.fsmonitor=false",
		"status", "--porcelain", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=normal")
	var stderr bytes.Buffer
	git.Dir, git.Stderr, git.WaitDelay = root, &stderr, 100*time.Millisecond
	output, err := git.Output()
	if ctx.Err() != nil {
		return status, fmt.Errorf("git status took over %v", gitTimeout)
	}
	if err != nil {
		return status, fmt.Errorf("git status: %w: %.200s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	for entry := range strings.SplitSeq(string(output), "\x00") {
		if header, ok := strings.CutPrefix(entry, "## "); ok && header != "HEAD (no branch)" {
			status.Branch, _, _ = strings.Cut(strings.TrimPrefix(header, "No commits yet on "), "...")
		} else if !ok && len(entry) > len("XY ") {
			status.Changes = append(status.Changes, Change{kind(entry[:2]), entry[3:]})
		}
	}
	return status, nil
}

func kind(code string) string {
	switch {
	case strings.Contains(code, "U") || code == "AA" || code == "DD":
		return "in conflict"
	case strings.Contains(code, "D"):
		return "deleted"
	case strings.ContainsAny(code, "A?"):
		return "new"
	}
	return "modified"
}
