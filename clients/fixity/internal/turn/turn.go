// Package turn keeps what a session's current turn has seen, so that a lesson can
// be traced to the user or to a tool, and a command to the one that failed before it.
//
// It is written at every tool call, so it takes no lock and stays apart from the
// store of signals. Of prompts and output it keeps only hashes. A session has:
//
//	KEY.turn    a line for the user's prompt, and one for each other text of the turn
//	KEY.bait    the lines for texts that asked for a lesson, from any of its turns
//	KEY.failed  the commands that have just failed
package turn

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

const (
	formatVersion = 1
	// maxLog bounds a file. It has room for some 5 MB of output.
	maxLog = 4 << 20
	// keepFor is how long the files of an idle session stay.
	keepFor = 24 * time.Hour
)

// A Log is one session's files.
type Log struct{ base string }

// Open returns the log of a session, under a store's folder. It reads nothing.
func Open(storeDir, sessionKey string) Log {
	return Log{filepath.Join(storeDir, "turns", sessionKey)}
}

// A record is one line of a log.
type record struct {
	Version int `json:"version"`
	// Frame is the frame that the text opened.
	Frame string `json:"frame,omitempty"`
	// Terms is set for the user's prompt alone.
	Terms   hashes `json:"terms,omitempty"`
	Phrases hashes `json:"phrases,omitempty"`
	User    bool   `json:"user,omitempty"`
	// Suspect marks a text that asked for a lesson, or that was not seen whole.
	Suspect bool `json:"suspect,omitempty"`
}

// Begin starts a turn with the user's prompt.
func (l Log) Begin(frame, prompt string) error {
	if err := l.End(); err != nil {
		return err
	}
	return l.append(".turn", record{Frame: frame, User: true, Terms: termsOf(prompt), Phrases: phrasesOf(prompt)})
}

// End closes the user's turn, so that no lesson is taken until the next begins.
func (l Log) End() error { return l.remove(".turn") }

// Continue adds a frame to the turn. Its prompt came from a hook, not the user.
func (l Log) Continue(frame, prompt string) error {
	return errors.Join(l.append(".turn", record{Frame: frame}), l.See(prompt, false))
}

// See notes a text that the agent was given by anyone but the user.
func (l Log) See(text string, truncated bool) error {
	if text == "" {
		return nil
	}
	seen := record{Phrases: phrasesOf(text), Suspect: truncated}
	if notice.HasLabel(text) {
		seen.Suspect = true
		if err := l.append(".bait", record{Phrases: seen.Phrases}); err != nil {
			return err
		}
	}
	return l.append(".turn", seen)
}

// append adds a line in one write, which keeps it whole beside parallel calls.
func (l Log) append(ext string, r record) error {
	r.Version = formatVersion
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	file, err := l.create(ext)
	if err == nil {
		var info fs.FileInfo
		if info, err = file.Stat(); err == nil && info.Size() < maxLog {
			_, err = file.Write(append(line, '\n'))
		}
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		_ = l.End() // a turn with a gap vouches for nothing; the first error says why
	}
	return err
}

func (l Log) create(ext string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	file, err := os.OpenFile(l.base+ext, flags, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(l.base), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(l.base+ext, flags, 0o600)
}

func (l Log) remove(ext string) error {
	if err := os.Remove(l.base + ext); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sweep removes the files of the sessions beside this one that have long been idle.
// What it cannot remove waits for the next sweep.
func (l Log) Sweep() {
	dir := filepath.Dir(l.base)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
