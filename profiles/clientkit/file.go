package clientkit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 2 * time.Millisecond

// Lock takes an exclusive lock on the file at path, which it creates and leaves
// in place. It waits until ctx ends, so give ctx a deadline. The lock is also
// released if the process dies.
//
// Lock a file of its own: a lock does not follow a file that [WriteFile]
// replaces.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("wait for the lock on %s: %w", path, err)
		}
		return nil, fmt.Errorf("lock: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil // exiting releases it anyway
}

// WriteFile replaces the file at path with an owner-only one that holds data.
// A reader sees the old contents or the new, even if the writer is killed; a
// killed writer may leave a file named path plus ".tmp" and digits. It does not
// wait for the disk, so a power cut can lose the write.
func WriteFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".tmp*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

// Rename is [os.Rename], but that on Windows it waits up to two seconds for a
// reader that has either file open.
func Rename(from, to string) error { return rename(from, to) }
