// Package worktree looks at a git work tree without changing it. Git is given
// a copy of the index and a scratch folder for new objects, so the user's
// index, objects and files stay as they are.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// A View reads one work tree.
type View struct {
	Options

	root    string
	scratch string
	env     []string
	// prefix is a submodule's path in the outermost work tree.
	prefix string

	tracked, absent, large []string

	objects, baselineObjects string
	submodules               map[string]*View
}

// Options may be set on a view before its first use.
type Options struct {
	// Watch covers the paths that no ignore rule hides, unless it is the baseline's.
	Watch func(name string) bool
	// Quick takes only the id of a large file, so a diff lacks its contents.
	Quick bool
	// Cache is a file in which quick views remember those ids.
	Cache string
}

// Open prepares to read the work tree at root. New objects go to the objects
// folder under scratch; baselineObjects is such a folder from an earlier View.
func Open(ctx context.Context, root, scratch, baselineObjects string) (*View, error) {
	v := &View{root: root, scratch: scratch, objects: filepath.Join(scratch, "objects"), baselineObjects: baselineObjects}
	return v, v.open(ctx)
}

func (v *View) open(ctx context.Context) error {
	paths, err := v.output(ctx, "", "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects")
	if err != nil {
		return fmt.Errorf("a sprint needs a git work tree at %s: %w", v.root, err)
	}
	index, objects, _ := strings.Cut(strings.TrimSuffix(paths, "\n"), "\n")
	alternates := quote(objects)
	if _, err := os.Stat(v.baselineObjects); err == nil {
		alternates += string(os.PathListSeparator) + quote(v.baselineObjects)
	}
	v.env = []string{
		"GIT_INDEX_FILE=" + filepath.Join(v.scratch, "index"),
		"GIT_OBJECT_DIRECTORY=" + v.Objects(),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + alternates,
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(v.objects, "pack"), 0o700), copyIndex(index, filepath.Join(v.scratch, "index"))); err != nil {
		return err
	}
	return v.revealHidden(ctx)
}

// Objects returns the folder of the objects that the repository does not have.
func (v *View) Objects() string { return v.objects }

func (v *View) has(name string) bool {
	_, err := os.Lstat(filepath.Join(v.root, name))
	return err == nil
}

// quote protects a path that holds the list separator.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

// copyIndex keeps the index's time, by which git knows which cached entries to distrust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was ever staged
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(clientkit.WriteFile(to, data), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// revealHidden clears the marks that make git overlook a change to a file.
func (v *View) revealHidden(ctx context.Context) error {
	listing, err := v.output(ctx, "", "ls-files", "-v", "-z")
	if err != nil {
		return err
	}
	var hidden []string
	leftOut := v.leftOut()
	for _, entry := range splitNUL(listing) {
		tag, name, _ := strings.Cut(entry, " ")
		v.tracked = append(v.tracked, name)
		switch tag {
		case "S", "s":
			if !v.has(name) && leftOut(name) {
				v.absent = append(v.absent, name)
				continue // left out by a sparse checkout, not deleted
			}
			fallthrough
		case "h":
			hidden = append(hidden, name)
		}
	}
	return errors.Join(v.updateIndex(ctx, hidden, "--no-assume-unchanged"), v.updateIndex(ctx, hidden, "--no-skip-worktree"))
}

func (v *View) updateIndex(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	_, err := v.output(ctx, joinNUL(names), slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// withIndex returns a view with another index in the scratch folder, and that file.
func (v *View) withIndex(name string) (*View, string) {
	other, file := *v, filepath.Join(v.scratch, name)
	other.env = append(slices.Clip(v.env), "GIT_INDEX_FILE="+file)
	return &other, file
}

// Tree returns the id of a tree that holds the work tree as it is now: tracked
// and untracked files with their modes, but none that git ignores.
func (v *View) Tree(ctx context.Context) (string, error) {
	if err := v.stage(ctx); err != nil {
		return "", fmt.Errorf("cannot read all of %s; mend or remove the path that git names, or list it in .git/info/exclude: %w", v.root, err)
	}
	for name, inner := range v.submodules {
		if err := v.stageSubmodule(ctx, name, inner); err != nil {
			return "", err
		}
	}
	return v.writeTree(ctx)
}

// stage brings the index up to the work tree.
func (v *View) stage(ctx context.Context) error {
	var names, watched []string
	for entered := true; entered; {
		listing, err := v.output(ctx, "", "ls-files", "-z", "--others", "--modified", "--exclude-standard")
		if err != nil {
			return err
		}
		if watched, err = v.watchedFiles(ctx); err != nil {
			return err
		}
		earlier := names
		names = append(splitNUL(listing), watched...)
		if entered, err = v.enterNewRepositories(ctx, names, earlier); err != nil {
			return err
		}
	}
	if err := v.stageLarge(ctx, names); err != nil {
		return err
	}
	if _, err := v.output(ctx, "", "add", "--all", "--sparse"); err != nil {
		return err
	}
	for i, name := range watched {
		watched[i] = strings.TrimSuffix(name, "/")
	}
	return v.updateIndex(ctx, watched, "--add", "--remove", "--replace")
}

func (v *View) writeTree(ctx context.Context) (string, error) {
	args := []string{"write-tree"}
	if len(v.large) > 0 {
		args = append(args, "--missing-ok")
	}
	tree, err := v.output(ctx, "", args...)
	return strings.TrimSpace(tree), err
}

// BranchPoint returns the latest commit that this work tree shares with the one
// at other or with a remote.
func (v *View) BranchPoint(ctx context.Context, other string) (string, error) {
	heads, err := (&View{root: other}).output(ctx, "", "rev-parse", "HEAD", "--remotes=*/HEAD")
	if err != nil {
		return "", err
	}
	commit, err := v.output(ctx, "", append([]string{"merge-base", "HEAD"}, strings.Fields(heads)...)...)
	return strings.TrimSpace(commit), err
}

// Changed returns the paths that differ between two trees. A rename is two paths.
func (v *View) Changed(ctx context.Context, from, to string) ([]string, error) {
	if from == to {
		return nil, nil
	}
	return v.list(ctx, []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"}, from, to)
}

// Added returns the files and folders that only the second tree has, each
// folder before what it holds.
func (v *View) Added(ctx context.Context, from, to string) ([]string, error) {
	return v.list(ctx, []string{"diff-tree", "-r", "-t", "-z", "--name-only", "--no-renames", "--diff-filter=A"}, from, to)
}

// Lacks reports whether git no longer has a tree.
func (v *View) Lacks(ctx context.Context, tree string) bool {
	_, err := v.output(ctx, "", "ls-tree", "-r", "-d", tree)
	return err != nil && ctx.Err() == nil
}

// Ignores reports whether an ignore rule covers a path.
func (v *View) Ignores(ctx context.Context, name string) bool {
	_, err := v.output(ctx, "", "check-ignore", "--quiet", "--", "./"+name)
	return err == nil
}

// Files returns the files of a tree.
func (v *View) Files(ctx context.Context, tree string) ([]string, error) {
	return v.list(ctx, []string{"ls-tree", "-r", "-z", "--name-only"}, tree)
}

// Tracked returns the files in the user's index.
func (v *View) Tracked() []string { return v.tracked }

// Diff returns a binary-safe patch between two trees. It proves the patch
// complete: applied in reverse to a copy of to, it must give from.
// That of a quick view only names the large files.
func (v *View) Diff(ctx context.Context, from, to string) ([]byte, error) {
	to, leftOut, err := v.withoutLarge(ctx, from, to)
	if err != nil || from == to {
		return []byte(leftOut), err
	}
	// Through a file, so that a large patch is not in memory while git holds it too.
	file := filepath.Join(v.scratch, "patch")
	if _, err := v.output(ctx, "", "diff-tree", "-r", "--patch", "--binary", "--full-index", "--output="+file,
		"--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", from, to); err != nil {
		return nil, err
	}
	if err := v.prove(ctx, file, from, to); err != nil {
		return nil, fmt.Errorf("the diff could not be proved complete: %w", err)
	}
	patch, err := os.ReadFile(file)
	return slices.Insert(patch, 0, []byte(leftOut)...), err
}

func (v *View) prove(ctx context.Context, patchFile, from, to string) error {
	duplicate, _ := v.withIndex("proof")
	if _, err := duplicate.output(ctx, "", "read-tree", to); err != nil {
		return err
	}
	if _, err := duplicate.output(ctx, "", "apply", "--cached", "--reverse", "--whitespace=nowarn", patchFile); err != nil {
		return err
	}
	reversed, err := duplicate.writeTree(ctx)
	if err == nil && reversed != from {
		err = fmt.Errorf("reversing it gives the tree %s, not the baseline %s", reversed, from)
	}
	return err
}

func (v *View) output(ctx context.Context, input string, args ...string) (string, error) {
	// These settings would write beside the user's index, run the user's hooks,
	// or hide a change.
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fileMode=true", "-c", "core.ignoreStat=false", "-c", "core.safecrlf=false",
	}, args...)...)
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = v.root, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), v.env...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], errors.Join(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

func joinNUL(names []string) string { return strings.Join(append(slices.Clip(names), ""), "\x00") }

func splitNUL(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
