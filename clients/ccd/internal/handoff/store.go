package handoff

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// ClientID is CCD's id, on its payloads and its state folder.
const ClientID = "ccd"

const (
	formatVersion = 1
	fileName      = "handoff.json"
	maxFileBytes  = 1 << 20
	lockWait      = 3 * time.Second // inside the profile's timeout
)

// Why a stored handoff cannot be used. Either way it is left as it is.
var (
	ErrDamaged = errors.New("the handoff is damaged")
	ErrNewer   = errors.New("the handoff was written by a newer lifeloop-ccd")
)

type document struct {
	Version int `json:"version"`
	Handoff
}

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
	data := bytes.NewBuffer(make([]byte, 0, 48<<10)) // a full store in one read
	if _, err := data.ReadFrom(io.LimitReader(file, maxFileBytes)); err != nil {
		return nil, err
	}
	// A field of another type does not stop the decoding, so the version is
	// known even where a newer format does not fit.
	var stored document
	err = json.Unmarshal(data.Bytes(), &stored)
	if stored.Version > formatVersion {
		return nil, fmt.Errorf("%w: %s has format %d, and this one reads %d; upgrade it", ErrNewer, s.path(), stored.Version, formatVersion)
	}
	if err == nil && stored.Version != formatVersion {
		err = errors.New("it has no version")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; mend it, or set it aside with `lifeloop-ccd handoff clear`: %s: %w", ErrDamaged, s.path(), err)
	}
	return &stored.Handoff, nil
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
	data, err := json.Marshal(document{formatVersion, *handoff})
	if err != nil {
		return err
	}
	s.sweep()
	return clientkit.WriteFile(s.path(), append(data, '\n'))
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
