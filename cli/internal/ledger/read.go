package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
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

// SessionsIn is like [Store.Sessions] for those with a receipt from a project.
func (s Store) SessionsIn(projectDir string) ([]Session, error) {
	return s.list(s.projectDir(projectDir), "")
}

// SessionsNamed is like [Store.Sessions] for a session or run id, on any harness.
func (s Store) SessionsNamed(id string) ([]Session, error) {
	return s.list(filepath.Join(s.Dir, sessionsFolder), "-"+digest(id))
}

func (s Store) list(dir, suffix string) ([]Session, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var sessions []Session
	written := map[string]time.Time{}
	for _, file := range files {
		session := Session{s, file.Name()}
		if !strings.HasSuffix(session.Key, suffix) {
			continue
		}
		if written[session.Key] = session.Written(); !written[session.Key].IsZero() {
			sessions = append(sessions, session)
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return written[a.Key].Compare(written[b.Key]) })
	return sessions, nil
}

// Written returns when the session last got a receipt, or zero if it has none.
func (s Session) Written() time.Time {
	var latest time.Time
	for _, name := range []string{sequencedFile, unsequencedFile} {
		if info, err := os.Stat(s.path(name)); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

// A LineError is a line of a ledger that cannot be read.
type LineError struct {
	Path string
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Entries yields the numbered receipts in order, and then any others. It goes
// on after a [LineError]. A last line with no newline is still being written,
// or was torn, and is left out unless it is whole.
func (s Session) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		_ = readEntries(s.path(sequencedFile), yield) && readEntries(s.path(unsequencedFile), yield)
	}
}

func readEntries(path string, yield func(Entry, error) bool) bool {
	file, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || yield(Entry{}, err)
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	for number := 1; ; number++ {
		line, readErr := reader.ReadBytes('\n')
		if readErr != nil && readErr != io.EOF {
			return yield(Entry{}, readErr)
		}
		if len(bytes.TrimSpace(line)) > 0 {
			entry, err := decodeEntry(line)
			if err != nil {
				err = &LineError{path, number, err}
			}
			if (err == nil || readErr == nil) && !yield(entry, err) {
				return false
			}
		}
		if readErr != nil {
			return true
		}
	}
}
