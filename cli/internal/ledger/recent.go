package ledger

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

// SessionsAround is like [Store.SessionsIn] for the nearest project that holds
// a folder and has receipts. It looks no higher than a git work tree's root.
func (s Store) SessionsAround(dir string) ([]Session, error) {
	for ; ; dir = filepath.Dir(dir) {
		sessions, err := s.SessionsIn(dir)
		// Harnesses differ on whether they resolve links in a project's path.
		if resolved, linkErr := filepath.EvalSymlinks(dir); err == nil && linkErr == nil && resolved != dir {
			var more []Session
			more, err = s.SessionsIn(resolved)
			sessions = append(slices.DeleteFunc(sessions, func(one Session) bool { return slices.Contains(more, one) }), more...)
			slices.SortStableFunc(sessions, func(a, b Session) int { return a.Written().Compare(b.Written()) })
		}
		if _, gitErr := os.Stat(filepath.Join(dir, ".git")); err != nil || len(sessions) > 0 || gitErr == nil || dir == filepath.Dir(dir) {
			return sessions, err
		}
	}
}

// Latest yields the numbered receipts from the last one back, at a cost that
// depends on how far the caller goes. With a client id it yields only that
// client's, and passes over the other lines without decoding them.
func (s Session) Latest(clientID string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		file, err := os.Open(s.path(sequencedFile))
		if err != nil {
			_ = os.IsNotExist(err) || yield(Entry{}, err)
			return
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		mark := `"client_id":"` + clientID + `"`
		for line := range transcript.Backward(file, info.Size()) {
			if clientID != "" && !line.Has(mark) {
				continue
			}
			entry, err := decodeEntry(line.Text)
			if err != nil {
				err = fmt.Errorf("%s: %w", file.Name(), err)
			}
			// A last line with no newline may still be being written.
			if (err == nil || line.End < info.Size()) && !yield(entry, err) {
				return
			}
		}
	}
}
