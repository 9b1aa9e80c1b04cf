package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// ClientID is CCD's id, on its payloads and its state folder.
const ClientID = "ccd"

const (
	fileName       = "handoff.jsonl"
	maxHeaderBytes = 512
	rewriteAtBytes = 64 << 10 // of appended entries
	maxFileBytes   = 4 << 20
	lockWait       = 3 * time.Second // inside the profile's timeout
)

// Why a stored handoff cannot be used. Either way it is left as it is.
var (
	ErrDamaged = errors.New("the handoff is damaged")
	ErrNewer   = errors.New("the handoff was written by a newer lifeloop-ccd")
)

// A Store holds the handoff of one worktree.
type Store struct {
	// KeepExpired is for a process outside the harness, which does not know the
	// retention that is set there.
	KeepExpired bool

	dir string
}

// Open returns the store for a worktree.
func Open(tree string) (*Store, error) {
	dir, err := clientkit.ExpiringDir(ClientID, tree)
	if err != nil {
		// A folder that cannot be marked may still be read, and a write reports the fault.
		dir, err = clientkit.Dir(ClientID, tree)
	}
	if err != nil {
		return nil, err
	}
	return &Store{dir: dir}, nil
}

func (s *Store) path() string { return filepath.Join(s.dir, fileName) }

// Load returns the handoff, which is empty if none was written or it has expired.
func (s *Store) Load() (*Handoff, error) {
	file, err := os.Open(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return &Handoff{}, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && !s.KeepExpired && expired(info) {
		return &Handoff{}, nil
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	handoff, err := decode(data)
	if err == nil && len(data) > maxFileBytes {
		err = errors.New("it is over 4 MiB")
	}
	if errors.Is(err, ErrNewer) {
		return nil, fmt.Errorf("%w; upgrade to use %s", err, s.path())
	}
	if err != nil {
		return nil, fmt.Errorf("%w; mend it, or set it aside with `lifeloop-ccd handoff clear`: %s: %w", ErrDamaged, s.path(), err)
	}
	return handoff, nil
}

// expired reports whether the file has outlived Lifeloop's retention, which may
// not have come round to removing it.
func expired(file fs.FileInfo) bool {
	const defaultDays = 30
	days, err := strconv.ParseUint(cmp.Or(os.Getenv("LIFELOOP_RETENTION_DAYS"), strconv.Itoa(defaultDays)), 10, 16)
	// Lifeloop reports a bad setting, and removes nothing under it.
	return err == nil && days > 0 && time.Since(file.ModTime()) > time.Duration(days)*24*time.Hour
}

// Append stores an entry without reading or rewriting the handoff, which keeps
// an ordinary turn cheap. It reports false if the turn needs [Store.Update].
func (s *Store) Append(entry Entry) (bool, error) {
	line, err := encodeLine(entry)
	if err != nil {
		return false, err
	}
	unlock, err := s.lock()
	if err != nil {
		return false, err
	}
	defer unlock()
	file, err := os.OpenFile(s.path(), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return false, nil // Update creates it, or says what is wrong
	}
	defer file.Close()
	if !takesEntry(file, entry) {
		return false, nil
	}
	_, err = file.Write(line)
	return err == nil, err
}

func takesEntry(file *os.File, entry Entry) bool {
	info, err := file.Stat()
	if err != nil || expired(info) {
		return false
	}
	start, last := make([]byte, maxHeaderBytes), []byte{0}
	n, _ := file.ReadAt(start, 0) // a failed read fails the checks
	_, _ = file.ReadAt(last, info.Size()-1)
	head, err := decodeHeader(start[:n])
	if err != nil || head.Version != formatVersion || last[0] != '\n' || info.Size()-head.Bytes >= rewriteAtBytes {
		return false
	}
	isTool := entry.Ran != nil || len(entry.Edited) > 0
	return isTool || !slices.Contains(head.Pressed, entry.Session)
}

// Update changes the handoff under the store's lock. If change fails, nothing
// is written.
func (s *Store) Update(change func(*Handoff) error) error {
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	handoff, err := s.Load()
	if err != nil {
		return err
	}
	if err := change(handoff); err != nil {
		return err
	}
	data, err := encode(handoff)
	if err != nil {
		return err
	}
	s.sweep()
	return clientkit.WriteFile(s.path(), data)
}

// Clear removes the handoff. A damaged one is renamed instead, to keptAs.
func (s *Store) Clear() (keptAs string, err error) {
	unlock, err := s.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	s.sweep()
	if _, err := s.Load(); errors.Is(err, ErrDamaged) {
		keptAs = fmt.Sprintf("%s.damaged-%d", s.path(), time.Now().UnixNano())
		return keptAs, clientkit.Rename(s.path(), keptAs)
	} else if err != nil {
		return "", err
	}
	if err := os.Remove(s.path()); !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return "", nil
}

func (s *Store) lock() (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	return clientkit.Lock(ctx, filepath.Join(s.dir, "lock"))
}

// sweep removes what killed writers left. It needs the lock.
func (s *Store) sweep() {
	entries, _ := os.ReadDir(s.dir) // the next writer tries again
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), fileName+".tmp") {
			os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}
