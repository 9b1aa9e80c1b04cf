package ledger

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// pageBytes is the largest write that a kill cannot cut short.
const pageBytes = 4096

// Update replaces one profile's state in this session with what change makes
// of it, under a lock. The state is JSON, and empty at first. A profile's id
// is safe as a file name.
func (s Session) Update(ctx context.Context, profileID string, change func(state []byte) ([]byte, error)) error {
	unlock, err := lock(ctx, s.path(profileID+".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	path := s.path(profileID + ".state")
	file, err := create(path, os.O_RDWR)
	if err != nil {
		return err
	}
	defer file.Close()
	before := bytes.NewBuffer(make([]byte, 0, pageBytes))
	if _, err := before.ReadFrom(io.LimitReader(file, 1<<20)); err != nil {
		return err
	}
	after, err := change(bytes.TrimSpace(before.Bytes()))
	if err != nil {
		return err
	}
	if max(before.Len(), len(after)) > pageBytes {
		file.Close()
		return clientkit.WriteFile(path, after)
	}
	// One padded write is as safe as a rename, and much cheaper.
	_, err = file.WriteAt(append(after, bytes.Repeat([]byte(" "), max(0, before.Len()-len(after)))...), 0)
	return err
}

// TakeTurn waits until no other call of the profile in this session has its turn.
func (s Session) TakeTurn(ctx context.Context, profileID string) (release func(), err error) {
	return lock(ctx, s.path(profileID+".turn.lock"))
}

// State returns one profile's state in this session, as [Session.Update] last
// stored it. It takes no lock, and creates nothing.
func (s Session) State(profileID string) ([]byte, error) {
	return os.ReadFile(s.path(profileID + ".state"))
}

// Keep stores text for a profile's later call, such as context to repeat. These
// are the only payload bodies that Lifeloop stores.
func (s Session) Keep(profileID string, data []byte) error {
	path := s.path(profileID + ".kept")
	if data != nil {
		return clientkit.WriteFile(path, data)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Kept returns what [Session.Keep] last stored, or nil.
func (s Session) Kept(profileID string) ([]byte, error) {
	data, err := os.ReadFile(s.path(profileID + ".kept"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
