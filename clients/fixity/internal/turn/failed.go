package turn

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/retry"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// retryWithin is how long a failure waits for its variant. By then the user may
// have mended the cause.
const retryWithin = 10 * time.Minute

type failures struct {
	Version  int           `json:"version"`
	At       int64         `json:"at"`
	Commands retry.Pending `json:"commands"`
}

// Ran notes how a shell command ended, and returns the fix that it makes, if any.
func (l Log) Ran(command string, failed bool, now time.Time) (*retry.Fix, error) {
	path := l.base + ".failed"
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var stored failures
	if len(data) == 0 || json.Unmarshal(data, &stored) != nil || stored.Version != formatVersion || now.Sub(time.Unix(stored.At, 0)) > retryWithin {
		stored.Commands = nil
	}
	pending := stored.Commands
	fix := pending.Ran(command, failed)
	switch {
	case slices.Equal(pending, stored.Commands):
		return fix, nil
	case len(pending) == 0:
		return fix, l.Changed()
	}
	if data, err = json.Marshal(failures{formatVersion, now.Unix(), pending}); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return fix, clientkit.WriteFile(path, data)
}

// Changed notes that the project has changed, which may be why a command works next.
func (l Log) Changed() error { return l.remove(".failed") }
