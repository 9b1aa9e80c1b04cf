package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Sessions returns every stored session, least recently written first.
func (s Store) Sessions() ([]Session, error) {
	return s.list(filepath.Join(s.Dir, sessionsFolder), "")
}

// SessionsNamed is like [Store.Sessions] for a session or run id, on any harness.
func (s Store) SessionsNamed(id string) ([]Session, error) {
	return s.list(filepath.Join(s.Dir, sessionsFolder), "-"+digest(id))
}

// SessionsAround is like [Store.Sessions] for the nearest project that holds a
// folder and has receipts. It looks no higher than a git work tree's root.
func (s Store) SessionsAround(dir string) ([]Session, error) {
	for ; ; dir = filepath.Dir(dir) {
		sessions, err := s.list(s.projectDir(dir), "")
		if _, gitErr := os.Stat(filepath.Join(dir, ".git")); err != nil || len(sessions) > 0 || gitErr == nil || dir == filepath.Dir(dir) {
			return sessions, err
		}
	}
}

func (s Store) list(dir, suffix string) ([]Session, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	type dated struct {
		Session
		written time.Time
	}
	var found []dated
	for _, file := range files {
		if session := (Session{s, file.Name()}); strings.HasSuffix(session.Key, suffix) {
			found = append(found, dated{session, session.Written()})
		}
	}
	found = slices.DeleteFunc(found, func(d dated) bool { return d.written.IsZero() })
	slices.SortFunc(found, func(a, b dated) int { return a.written.Compare(b.written) })
	sessions := make([]Session, len(found))
	for i := range found {
		sessions[i] = found[i].Session
	}
	return sessions, nil
}

// Written returns when the session last got a receipt, or zero if it has none.
func (s Session) Written() time.Time {
	for _, name := range []string{sequencedFile, unsequencedFile} {
		if info, err := os.Stat(s.path(name)); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
