// Package clientkit helps a client keep state between events: where to put it,
// how to write it safely beside other sessions, and what to take out first.
//
// A client is started once per event, so this package does no work at start-up
// and runs no other program.
package clientkit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// EnvStateDir is the variable that names the state folder.
const EnvStateDir = "LIFELOOP_STATE_DIR"

// StateDir returns the absolute path of Lifeloop's state folder, which need not
// exist: $LIFELOOP_STATE_DIR, else $XDG_STATE_HOME/lifeloop, else
// ~/.local/state/lifeloop.
func StateDir() (string, error) {
	if dir := os.Getenv(EnvStateDir); dir != "" {
		return filepath.Abs(dir)
	}
	// The XDG specification says to ignore a relative path.
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "lifeloop"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no state folder: %w; set %s", err, EnvStateDir)
	}
	return filepath.Abs(filepath.Join(home, ".local", "state", "lifeloop"))
}

// Dir returns the folder under [StateDir] for one client's state about one
// project, and creates it, owner-only, if need be. Paths that lead to the same
// project through symbolic links share a folder. Lifeloop never removes it.
func Dir(clientID, projectDir string) (string, error) {
	if !filepath.IsLocal(clientID) || filepath.Base(clientID) != clientID || clientID == "." {
		return "", fmt.Errorf("client id %q cannot name a folder; use the profile's id", clientID)
	}
	state, err := StateDir()
	if err != nil {
		return "", err
	}
	project, err := filepath.Abs(projectDir)
	if err != nil {
		return "", err
	}
	// A project that is gone is known by its path alone.
	resolved, _ := filepath.EvalSymlinks(project)
	sum := sha256.Sum256([]byte(cmp.Or(resolved, project)))
	dir := filepath.Join(state, "clients", clientID, hex.EncodeToString(sum[:16]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("create the state folder: %w", err)
	}
	return dir, nil
}

// ExpiringDir is [Dir] for a client whose state should age out with Lifeloop's
// own. It returns the same folder, and opts the client in for all its projects:
// "lifeloop receipt prune" then removes each folder in which nothing has changed
// for the retention age, unless a process holds a [Lock] on its file "lock".
func ExpiringDir(clientID, projectDir string) (string, error) {
	dir, err := Dir(clientID, projectDir)
	if err != nil {
		return "", err
	}
	// The name is a stored format, which the prune looks for.
	marker := filepath.Join(filepath.Dir(dir), "expires")
	if _, err = os.Lstat(marker); errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(marker, nil, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("mark the state folder to expire: %w", err)
	}
	return dir, nil
}
