package release

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/mod/zip"
)

// Sums is a go.sum as it should be, with true lines for the released siblings.
type Sums struct {
	Text string
	// Wrong holds the file's lines that contradict a release.
	Wrong []string
	// Lacking is set if the file lacks a true line.
	Lacking bool
}

// Sums compares a module's go.sum with the siblings that it pins.
func (w *Workspace) Sums(ctx context.Context, h *History, m *Module) (Sums, error) {
	data, err := os.ReadFile(w.path(m.Name + "/go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Sums{}, err
	}
	var sums Sums
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(string(data), "\r", "")))
	for _, sibling := range w.modules {
		pin := m.Pins[sibling.Name]
		if !slices.Contains(h.Releases[sibling.Name], pin) {
			continue
		}
		want, err := h.sumLines(ctx, sibling.Path, h.Release(sibling.Name, pin))
		if err != nil {
			return Sums{}, err
		}
		sums.Lacking = sums.Lacking || !slices.Contains(lines, want[0]) || !slices.Contains(lines, want[1])
		lines = slices.DeleteFunc(lines, func(line string) bool {
			pinned := strings.HasPrefix(strings.Replace(line, "/go.mod ", " ", 1), sibling.Path+" "+pin+" ")
			if pinned && !slices.Contains(want, line) {
				sums.Wrong = append(sums.Wrong, strings.TrimSpace(line))
			}
			return strings.HasPrefix(line, sibling.Path+" ")
		})
		after, _ := slices.BinarySearch(lines, want[0])
		lines = slices.Insert(lines, after, want...)
	}
	sums.Text = strings.Join(lines, "")
	return sums, nil
}

// sumLines hashes a release as go would from its tag. One that is not committed
// yet is the working tree, without the files that git ignores.
func (h *History) sumLines(ctx context.Context, path string, r Release) ([]string, error) {
	if lines, ok := h.sums.Load(r.Tag()); ok {
		return lines.([]string), nil
	}
	tree, err := h.Baseline(r)
	if tree == "" && err == nil {
		tree, err = h.repo.Snapshot(ctx)
	}
	root, tempErr := os.MkdirTemp("", "lifeloop-sums")
	defer os.RemoveAll(root)
	if err := errors.Join(err, tempErr); err != nil {
		return nil, err
	}
	exportErr := h.repo.Export(ctx, tree, root)
	dir, prefix := filepath.Join(root, r.Module), path+"@"+r.Version+"/"
	// Go gives the root's licence, if there is one, to a module that has none.
	_ = os.Link(filepath.Join(root, "LICENSE"), filepath.Join(dir, "LICENSE"))
	files, checkErr := zip.CheckDir(dir)
	for i, file := range files.Valid {
		files.Valid[i] = prefix + filepath.ToSlash(file[len(dir)+1:])
	}
	open := func(name string) (io.ReadCloser, error) { return os.DirFS(dir).Open(strings.TrimPrefix(name, prefix)) }
	whole, wholeErr := dirhash.Hash1(files.Valid, open)
	mod, modErr := dirhash.Hash1([]string{"go.mod"}, open)
	if err := errors.Join(exportErr, checkErr, wholeErr, modErr); err != nil {
		return nil, err
	}
	lines := []string{fmt.Sprintln(path, r.Version, whole), fmt.Sprintln(path, r.Version+"/go.mod", mod)}
	h.sums.Store(r.Tag(), lines)
	return lines, nil
}
