package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// formatVersion 2 added the marks on signals and sessions. A file of version 1 reads
// as one with none set, and is raised when it is next written.
const formatVersion = 2

// An entry is an item of a file.
type entry interface {
	key() string
	valid() bool
	worth() float64 // the least goes when there is no room
}

// A file is the one stored format: a version and a list.
type file[T entry] struct {
	Version int `json:"version"`
	Entries []T `json:"entries"`
}

// readFile returns a file's entries, and whether it exists.
func readFile[T entry](path string) (entries []T, exists bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	var stored file[T]
	err = json.Unmarshal(data, &stored) // sets the version even if the entries have another shape
	switch {
	case stored.Version > formatVersion:
		return nil, true, fmt.Errorf("%s has format %d, and this lifeloop-fixity reads %d; upgrade it", path, stored.Version, formatVersion)
	case err != nil:
	case stored.Version < 1 || stored.Entries == nil:
		err = errors.New("it lacks a version or entries")
	case slices.ContainsFunc(stored.Entries, func(e T) bool { return !e.valid() }):
		err = errors.New("an entry is incomplete")
	default:
		return stored.Entries, true, nil
	}
	return nil, true, fmt.Errorf("%s is damaged and was left as it is (%w); repair it, or move it away to lose only what it held", path, err)
}

// writeFile replaces a file whole. The caller holds the store's lock, so one
// scratch name serves, and killed writers cannot pile up scratch files.
func writeFile[T entry](path string, entries []T) error {
	data, err := json.Marshal(file[T]{formatVersion, append([]T{}, entries...)})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	scratch := filepath.Join(filepath.Dir(path), "scratch")
	if err := os.WriteFile(scratch, append(data, '\n'), 0o600); err != nil {
		return err
	}
	return clientkit.Rename(scratch, path)
}
