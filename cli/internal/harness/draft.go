package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// Claude Code's own state file is the largest that is read, at some megabytes.
const maxSettingsBytes = 64 << 20

// Each step of an edit leaves a copy of its file behind. With a large file they are
// collected early, which costs little, since text holds no pointers.
const (
	largeFileBytes     = 64 << 10
	largeFileGCPercent = 20
)

// OwnsProcess is set by the lifeloop command as it starts. In a program that only
// imports this package, the collector is not ours to tune.
var OwnsProcess bool

// These bound the maps, slices and texts that a file can fill.
const (
	maxKeptBytes = 2 << 20
	maxCommas    = 50_000
)

// UnmarshalFile is [json.Unmarshal] for a file whose every item is kept.
func UnmarshalFile[T any](file []byte, into *T) error {
	if len(file) > maxKeptBytes || bytes.Count(file, []byte(",")) > maxCommas {
		return fmt.Errorf("it is over the limit of %d MiB or %d commas; take out what is not in use", maxKeptBytes>>20, maxCommas)
	}
	return json.Unmarshal(file, into)
}

// A Draft is the files on disk, with changes laid over them that are never
// written. Paths are absolute. The zero value has no changes.
type Draft struct{ files []*Change }

// A Change is what a file is and what it should become. Nil is no file.
type Change struct {
	Path     string
	Old, New []byte
}

// Read returns a file's contents, or nil if there is no such file.
func (d *Draft) Read(path string) ([]byte, error) {
	file, err := d.open(path)
	if err != nil {
		return nil, err
	}
	return file.New, nil
}

// Write sets a file's contents. Nil deletes it.
func (d *Draft) Write(path string, contents []byte) error {
	file, err := d.open(path)
	if err == nil {
		file.New = contents
	}
	return err
}

// Paths lists the files that were read or written and now exist. With the
// folder's own listing, it gives the files that a folder will hold.
func (d *Draft) Paths() []string {
	var paths []string
	for _, file := range d.files {
		if file.New != nil {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Changes returns the files that differ from those on disk.
func (d *Draft) Changes() []Change {
	var changes []Change
	for _, file := range d.files {
		if !bytes.Equal(file.Old, file.New) || (file.Old == nil) != (file.New == nil) {
			changes = append(changes, *file)
		}
	}
	return changes
}

func (d *Draft) open(path string) (*Change, error) {
	if i := slices.IndexFunc(d.files, func(file *Change) bool { return file.Path == path }); i >= 0 {
		return d.files[i], nil
	}
	contents, err := readSettings(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
	}
	d.files = append(d.files, &Change{path, contents, contents})
	return d.files[len(d.files)-1], nil
}

func readSettings(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxSettingsBytes:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxSettingsBytes>>20)
	case info.Size() > largeFileBytes && OwnsProcess:
		debug.SetGCPercent(largeFileGCPercent)
	}
	return os.ReadFile(path)
}
