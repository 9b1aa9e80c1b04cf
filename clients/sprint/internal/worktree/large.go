package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// largeBytes is the size from which a quick view does not store a file.
const largeBytes = 4 << 20

func (v *View) isLarge(name string) bool {
	info, err := os.Lstat(filepath.Join(v.root, name))
	return err == nil && info.Mode().IsRegular() && info.Size() >= largeBytes
}

// stageLarge gives the index the id of each large file among some, and marks it
// so that git does not compress it. The tree's id is the same either way.
func (v *View) stageLarge(ctx context.Context, names []string) error {
	if err := v.updateIndex(ctx, v.large, "--no-assume-unchanged"); err != nil {
		return err
	}
	v.large = slices.DeleteFunc(slices.Concat(v.large, names), func(name string) bool { return !v.Quick || !v.isLarge(name) })
	if len(v.large) == 0 {
		return nil
	}
	entries, err := v.hashLarge(ctx)
	if err != nil {
		return err
	}
	if _, err := v.output(ctx, entries, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return v.updateIndex(ctx, v.large, "--assume-unchanged")
}

// hashLarge returns the large files' entries. They pass through an index of their
// own, which outlives the view, so that git reads a file only when it changes.
func (v *View) hashLarge(ctx context.Context) (string, error) {
	own, file := v.withIndex("large")
	if copyIndex(v.Cache, file) != nil || own.updateIndex(ctx, v.large, "--add", "--replace", "--info-only", "--force-write-index") != nil {
		os.Remove(file) // the cache may be damaged
		if err := own.updateIndex(ctx, v.large, "--add", "--info-only"); err != nil {
			return "", err
		}
	}
	if v.Cache != "" {
		_ = copyIndex(file, v.Cache) // the next view is only slower
	}
	listing, err := own.output(ctx, "", "ls-files", "-z", "--stage")
	return joinNUL(slices.DeleteFunc(splitNUL(listing), func(entry string) bool {
		_, name, _ := strings.Cut(entry, "\t")
		return !slices.Contains(v.large, name)
	})), err
}

// withoutLarge returns to with the large files as they are in from, and a line
// for each that differed.
func (v *View) withoutLarge(ctx context.Context, from, to string) (tree, lines string, err error) {
	if len(v.large) == 0 {
		return to, "", nil
	}
	raw, err := v.output(ctx, "", "diff-tree", "-r", "-z", "--no-renames", from, to)
	if err != nil {
		return "", "", err
	}
	var entries []string
	for change := range slices.Chunk(splitNUL(raw), 2) {
		// That is ":MODE MODE ID ID STATUS", and the name. Mode 0 removes an entry.
		if fields, name := strings.Fields(change[0][1:]), change[1]; slices.Contains(v.large, name) {
			entries = append(entries, fields[0]+" "+fields[2]+"\t"+name)
			lines += fmt.Sprintf("Left out for its size: %q, now the blob %s\n", name, fields[3])
		}
	}
	small, _ := v.withIndex("small")
	if _, err := small.output(ctx, "", "read-tree", to); err != nil {
		return "", "", err
	}
	if _, err := small.output(ctx, joinNUL(entries), "update-index", "-z", "--index-info"); err != nil {
		return "", "", err
	}
	tree, err = small.writeTree(ctx)
	return tree, lines, err
}
