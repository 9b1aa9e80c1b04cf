package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

// Prune deletes the diffs, output and baselines of the finalized sprints, and
// returns how many still had any. Their logs stay, since each later state
// follows from them.
func (s *Store) Prune() (pruned int, err error) {
	state, err := s.State()
	if err != nil {
		return 0, err
	}
	last := state.Sprint
	if state.Status != machine.Finalized {
		last--
	}
	for sprint := 1; sprint <= last; sprint++ {
		found := false
		for _, name := range []string{"evidence", "objects"} {
			dir := filepath.Join(s.SprintDir(sprint), name)
			if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err := os.RemoveAll(dir); err != nil {
				return pruned, err
			}
			found = true
		}
		if found {
			pruned++
		}
	}
	return pruned, nil
}
