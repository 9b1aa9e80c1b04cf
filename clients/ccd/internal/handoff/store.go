package handoff

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// ClientID is CCD's id, on its payloads and its state folder.
const ClientID = "ccd"

const (
	fileName       = "handoff.jsonl"
	maxHeaderBytes = 512
	rewriteAtBytes = 64 << 10
	maxFileBytes   = 1 << 20
	lockWait       = 3 * time.Second // inside the profile's timeout
)

// Why a stored handoff cannot be used. Either way it is left as it is.
var (
	ErrDamaged = errors.New("the handoff is damaged")
	ErrNewer   = errors.New("the handoff was written by a newer lifeloop-ccd")
)

// A Store holds the handoff of one worktree.
type Store struct{ dir string }

// Open returns the store for a worktree.
func Open(tree string) (*Store, error) {
	dir, err := clientkit.Dir(ClientID, tree)
	if err != nil {
		return nil, err
	}
	return &Store{dir}, nil
}

func (s *Store) path() string { return filepath.Join(s.dir, fileName) }

// Load returns the handoff, which is empty if none was written.
func (s *Store) Load() (*Handoff, error) {
	file, err := os.Open(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return &Handoff{}, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	handoff, err := decode(data)
	if err == nil && len(data) > maxFileBytes {
		err = errors.New("it is over 1 MiB")
	}
	if errors.Is(err, ErrNewer) {
		return nil, fmt.Errorf("%w; upgrade to use %s", err, s.path())
	}
	if err != nil {
		return nil, fmt.Errorf("%w; mend it, or set it aside with `lifeloop-ccd handoff clear`: %s: %w", ErrDamaged, s.path(), err)
	}
	return handoff, nil
}

// Append stores an entry without reading or rewriting the handoff, which keeps
// an ordinary turn cheap. It reports false if the turn needs [Store.Update].
func (s *Store) Append(entry Entry) (bool, error) {
	line, err := json.Marshal(entry)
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
	if !takesEntry(file, entry.Session) {
		return false, nil
	}
	_, err = file.Write(append(line, '\n'))
	return err == nil, err
}

func takesEntry(file *os.File, session string) bool {
	info, err := file.Stat()
	if err != nil || info.Size() >= rewriteAtBytes {
		return false
	}
	start, last := make([]byte, maxHeaderBytes), []byte{0}
	n, _ := file.ReadAt(start, 0) // a failed read fails the checks
	_, _ = file.ReadAt(last, info.Size()-1)
	head, err := decodeHeader(start[:n])
	return err == nil && last[0] == '\n' && !slices.Contains(head.Pressed, session)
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
		return keptAs, os.Rename(s.path(), keptAs)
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
