package ledger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Pruned counts what a prune removed.
type Pruned struct {
	Sessions      int   `json:"sessions"`
	Keys          int   `json:"keys"`
	ClientFolders int   `json:"client_folders,omitempty"`
	Bytes         int64 `json:"bytes"`
}

// Prune removes the sessions, idempotency keys and expiring client folders that
// have not been written to since cutoff. Each goes whole, so that no ledger gets
// a gap. With dryRun it only counts. It goes on past what it cannot remove,
// and tells progress of each session.
//
// It touches only the names that a store makes, since the folder may be one
// that holds other things, such as a home with its own "projects".
func (s Store) Prune(cutoff time.Time, dryRun bool, progress func(done, total int)) (Pruned, error) {
	var pruned Pruned
	var faults []error
	list := func(dir ...string) []fs.DirEntry {
		files, err := os.ReadDir(filepath.Join(append([]string{s.Dir}, dir...)...))
		if !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		return slices.DeleteFunc(files, func(file fs.DirEntry) bool { return !isStoredName(file.Name()) })
	}
	remove := func(count *int, lockPath string, paths ...string) {
		size, old := sizeIfOld(paths, cutoff)
		if !old {
			return
		}
		if !dryRun {
			removed, err := removeLocked(lockPath, paths)
			if faults = append(faults, err); !removed {
				return
			}
		}
		*count++
		pruned.Bytes += size
	}
	sessions := list(sessionsFolder)
	for i, folder := range sessions {
		session := Session{s, folder.Name()}
		remove(&pruned.Sessions, session.path("lock"), session.Dir())
		progress(i+1, len(sessions))
	}
	for _, file := range list(keysFolder) {
		if name, isLock := strings.CutSuffix(file.Name(), ".lock"); isLock {
			path := filepath.Join(s.Dir, keysFolder, name)
			remove(&pruned.Keys, path+".lock", path, path+".lock")
		}
	}
	for _, client := range s.expiringClients() {
		for _, folder := range list(clientsFolder, client) {
			if dir := filepath.Join(s.Dir, clientsFolder, client, folder.Name()); folder.IsDir() {
				remove(&pruned.ClientFolders, filepath.Join(dir, "lock"), dir)
			}
		}
	}
	for _, project := range list(projectsFolder) {
		for _, marker := range list(projectsFolder, project.Name()) {
			if _, err := os.Stat(Session{s, marker.Name()}.Dir()); !dryRun && errors.Is(err, fs.ErrNotExist) {
				faults = append(faults, os.Remove(filepath.Join(s.Dir, projectsFolder, project.Name(), marker.Name())))
			}
		}
	}
	return pruned, errors.Join(faults...)
}

// expiringClients returns the ids of those that have called clientkit.ExpiringDir.
func (s Store) expiringClients() (ids []string) {
	clients, _ := os.ReadDir(filepath.Join(s.Dir, clientsFolder)) // what cannot be read has not opted in
	for _, client := range clients {
		if _, err := os.Lstat(filepath.Join(s.Dir, clientsFolder, client.Name(), "expires")); err == nil {
			ids = append(ids, client.Name())
		}
	}
	return ids
}

// isStoredName reports whether a name is a [digest], as it is or as it stands in
// the name of a session or a lock.
func isStoredName(name string) bool {
	name = strings.TrimSuffix(name[strings.LastIndexByte(name, '-')+1:], ".lock")
	return len(name) == digestLength && strings.Trim(name, "0123456789abcdef") == ""
}

// sizeIfOld returns the size of the files at or below paths, and whether none
// has changed since cutoff.
func sizeIfOld(paths []string, cutoff time.Time) (size int64, old bool) {
	errRecent := errors.New("recent")
	for _, path := range paths {
		err := filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
			switch {
			case err != nil:
				return err
			case !info.ModTime().Before(cutoff):
				return errRecent
			case !info.IsDir():
				size += info.Size()
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, false
		}
	}
	return size, true
}

// removeLocked leaves alone what another process is using.
func removeLocked(lockPath string, paths []string) (removed bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	unlock, err := lock(ctx, lockPath)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	unlock() // Windows cannot remove an open file
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err == nil, err
}
