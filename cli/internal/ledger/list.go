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

// A Scope is a set of sessions, which later ones may join.
type Scope struct {
	store Store
	// folders hold an entry for each session. The first that has any counts.
	folders []string
	suffix  string
}

// All is every stored session.
func (s Store) All() Scope {
	return Scope{store: s, folders: []string{filepath.Join(s.Dir, sessionsFolder)}}
}

// Sessions is [Scope.Sessions] for all of them.
func (s Store) Sessions() ([]Session, error) { return s.All().Sessions() }

// Named is the sessions with a session or run id, on any harness.
func (s Store) Named(id string) Scope {
	scope := s.All()
	scope.suffix = "-" + digest(id)
	return scope
}

// Around is the sessions of the nearest project that holds a folder and has
// receipts. It looks no higher than a git work tree's root.
func (s Store) Around(dir string) Scope {
	scope := Scope{store: s}
	for ; ; dir = filepath.Dir(dir) {
		scope.folders = append(scope.folders, s.projectDir(dir))
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return scope
		}
	}
}

// Sessions returns those that have receipts, least recently written first.
//
// One that is dated ahead of the clock comes before the rest. When it was written
// is not known, and it would otherwise hide each new session until its time came.
func (s Scope) Sessions() ([]Session, error) {
	sessions, _, err := s.nearest()
	return sessions, err
}

// nearest also returns the folders that it looked in.
func (s Scope) nearest() (sessions []Session, folders []string, err error) {
	for i, folder := range s.folders {
		sessions, err = s.list(folder)
		if sessions = byAge(sessions); err != nil || len(sessions) > 0 {
			return sessions, s.folders[:i+1], err
		}
	}
	return nil, s.folders, nil
}

func (s Scope) list(folder string) (sessions []Session, err error) {
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), s.suffix) {
			sessions = append(sessions, Session{s.store, file.Name()})
		}
	}
	return sessions, nil
}

// byAge sorts sessions in place, and drops those with no receipts.
func byAge(sessions []Session) []Session {
	type dated struct {
		Session
		written time.Time
	}
	var ahead, past []dated
	for _, session := range sessions {
		switch written := session.Written(); {
		case Ahead(written):
			ahead = append(ahead, dated{session, written})
		case !written.IsZero():
			past = append(past, dated{session, written})
		}
	}
	sessions = sessions[:0]
	for _, group := range [][]dated{ahead, past} {
		slices.SortFunc(group, func(a, b dated) int { return a.written.Compare(b.written) })
		for _, d := range group {
			sessions = append(sessions, d.Session)
		}
	}
	return sessions
}

// Ahead reports whether a stored time has yet to come, so that a wrong clock gave
// it. It allows for the file systems that round times up.
func Ahead(stored time.Time) bool { return time.Until(stored) > 2*time.Second }

// Written returns when the session last got a receipt, or zero if it has none.
func (s Session) Written() time.Time {
	info := s.stat()
	if info == nil {
		return time.Time{}
	}
	if Ahead(info.ModTime()) {
		// A file server has a clock of its own, while a receipt has this machine's.
		for entry, err := range s.Latest("") {
			if err == nil {
				return time.Unix(int64(entry.Receipt.AtEpochS), 0)
			}
		}
	}
	return info.ModTime()
}

// stat describes the file that changes with each receipt, or is nil.
func (s Session) stat() fs.FileInfo {
	for _, name := range []string{sequencedFile, unsequencedFile} {
		if info, err := os.Stat(s.path(name)); err == nil {
			return info
		}
	}
	return nil
}
