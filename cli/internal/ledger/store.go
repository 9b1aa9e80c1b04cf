// Package ledger keeps receipts, and the little that a hook call must remember
// for the next. Its folder is laid out as:
//
//	sessions/<adapter>-<digest of id>/
//		ledger.jsonl        the session's receipts, numbered from 1
//		unsequenced.jsonl   receipts that could not be numbered
//		<profile>.state     see [Session.Update]
//		<profile>.kept      see [Session.Keep]
//		<profile>+*.kept    a compaction's summary, or text that waits for a tool's result
//		lock, <profile>.lock, <profile>.turn.lock
//	projects/<digest of path>/<session folder>   an empty marker
//	queues/<session folder>+<profile>/           see [Queue]
//	keys/<digest>                                see [Store.Claim]
//
// An id from outside is never part of a path, and no step of writing grows
// with what is stored. Nothing waits for the disk: a killed process loses no
// receipt that it had recorded, but a power cut can lose the last ones.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	sessionsFolder  = "sessions"
	projectsFolder  = "projects"
	keysFolder      = "keys"
	clientsFolder   = "clients"
	sequencedFile   = "ledger.jsonl"
	unsequencedFile = "unsequenced.jsonl"
)

// A Store is a state folder. It is created when it is first written to.
type Store struct {
	Dir string
}

// A Session is the folder of one sequence of receipts.
type Session struct {
	store Store
	// Key is the folder's name.
	Key string
}

// Session returns the folder for a harness's session id.
func (s Store) Session(adapterID, sessionID string) Session {
	return Session{s, keyPrefix(adapterID) + digest(sessionID)}
}

// BelongsTo reports whether the folder is that of one of the harness's sessions.
func (s Session) BelongsTo(adapterID string) bool {
	return strings.HasPrefix(s.Key, keyPrefix(adapterID))
}

// keyPrefix starts the name of each of a harness's session folders. Any id but
// a short word is hashed, so it is safe in a path and no prefix starts another.
// Stored folders have these names, so the rule cannot change.
func keyPrefix(adapterID string) string {
	const maxLength = 16
	if len(adapterID) > maxLength || strings.Trim(adapterID, "abcdefghijklmnopqrstuvwxyz") != "" {
		adapterID = digest(adapterID)[:maxLength]
	}
	return adapterID + "-"
}

// sessionOf returns the folder for an entry, which is that of its session, else
// of its run. With neither it has no sequence, and a folder per project and day,
// so that projects stay apart and a scheduler's endless ticks age out.
func (s Store) sessionOf(entry *Entry) (session Session, sequenced bool) {
	receipt := &entry.Receipt
	if receipt.HarnessSessionID != "" {
		return s.Session(receipt.AdapterID, receipt.HarnessSessionID), true
	}
	const secondsPerDay = 24 * 60 * 60
	id := cmp.Or(receipt.HarnessRunID, fmt.Sprintf("%s\x00%d", entry.ProjectDir, receipt.AtEpochS/secondsPerDay))
	session = s.Session(receipt.AdapterID, id)
	session.Key = "run." + session.Key
	return session, receipt.HarnessRunID != ""
}

// Dir returns the path of the session's folder.
func (s Session) Dir() string { return filepath.Join(s.store.Dir, sessionsFolder, s.Key) }

func (s Session) path(name string) string { return filepath.Join(s.Dir(), name) }

func (s Store) projectDir(project string) string {
	// A harness and a shell may reach one folder by different links.
	if resolved, err := filepath.EvalSymlinks(project); err == nil {
		project = resolved
	}
	return filepath.Join(s.Dir, projectsFolder, digest(project))
}

const digestLength = 32

func digest(text string) string {
	return contract.Digest(text)[len("sha256:"):][:digestLength]
}

// inFolder calls open, and makes the file's folder only if that was the lack.
func inFolder[T any](path string, open func() (T, error)) (T, error) {
	opened, err := open()
	if !errors.Is(err, fs.ErrNotExist) {
		return opened, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return opened, err
	}
	return open()
}

func create(path string, flag int) (*os.File, error) {
	return inFolder(path, func() (*os.File, error) { return os.OpenFile(path, flag|os.O_CREATE, 0o600) })
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	return inFolder(path, func() (func(), error) { return clientkit.Lock(ctx, path) })
}
