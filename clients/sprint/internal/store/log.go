package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// A Record is one line of a log.
type Record struct {
	Format int        `json:"format"`
	Sprint int        `json:"sprint"`
	Seq    int        `json:"seq"`
	At     time.Time  `json:"at"`
	Op     machine.Op `json:"op"`
	// AfterWrite is the intent to run a command for this record. Being part of
	// the line, it is committed with the operation or not at all.
	AfterWrite string `json:"after_write,omitempty"`

	end position
}

// Line returns the record as a line of JSON.
func (r Record) Line() []byte { return encodeLine(r) }

// A position is a place between two records. The zero one is before the first.
type position struct {
	Sprint int   `json:"sprint"`
	Offset int64 `json:"offset"`
}

func logFile(sprint int) string { return path.Join(sprintDir(sprint), "log.jsonl") }

// Records yields every committed record, oldest first, and ends at an error.
func (s *Store) Records() iter.Seq2[Record, error] { return s.records(position{}) }

func (s *Store) records(from position) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for at := (position{max(from.Sprint, 1), from.Offset}); ; at = (position{Sprint: at.Sprint + 1}) {
			// A log is whole once its successor has begun, so look for that
			// first: a writer may be finishing this one meanwhile.
			hasSuccessor := s.disk.exists(logFile(at.Sprint + 1))
			data, err := s.disk.read(logFile(at.Sprint), at.Offset)
			if err != nil {
				yield(Record{}, err)
				return
			}
			committed := data[:bytes.LastIndexByte(data, '\n')+1]
			for line := range bytes.Lines(committed) {
				record, err := s.decode(line, at)
				at.Offset += int64(len(line))
				record.end = at
				if !yield(record, err) || err != nil {
					return
				}
			}
			if !hasSuccessor {
				return
			}
		}
	}
}

func (s *Store) decode(line []byte, at position) (Record, error) {
	var record Record
	err := json.Unmarshal(line, &record)
	switch {
	case record.Format > formatVersion:
		return record, s.tooNew(record.Format)
	case err != nil:
		return record, s.damaged(at.Sprint, fmt.Errorf("the line at byte %d: %w", at.Offset, err))
	}
	return record, nil
}

func (s *Store) tooNew(format int) error {
	return fmt.Errorf("the store in %s has format %d, and this program reads %d; upgrade lifeloop-sprint", s.dir, format, formatVersion)
}

// ErrDamaged is matched by the error for a log that cannot be trusted.
var ErrDamaged = errors.New("damaged")

func (s *Store) damaged(sprint int, cause error) error {
	return fmt.Errorf("%s is %w: %w; restore it, or run `lifeloop-sprint abandon` to set the store aside and start afresh",
		filepath.Join(s.dir, logFile(sprint)), ErrDamaged, cause)
}

// SetAside moves a damaged store's sprints to a folder beside it, and returns
// that. It returns "" for a sound store, and for an open sprint whose own log is sound.
func (s *Store) SetAside(ctx context.Context) (string, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := s.findDamage(); !errors.Is(err, ErrDamaged) {
		return "", err
	}
	keptAs := fmt.Sprintf("%s.damaged-%d", s.dir, time.Now().UnixNano())
	if err := os.Mkdir(keptAs, 0o700); err != nil {
		return "", err
	}
	// The lock stays for those who wait on it. The snapshot goes last, so that a
	// store that is half moved still reads as damaged.
	for _, name := range []string{"sprints", progressFile, snapshotFile} {
		err := clientkit.Rename(filepath.Join(s.dir, name), filepath.Join(keptAs, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return keptAs, nil
}

// findDamage also reads what the snapshot covers, and so hides.
func (s *Store) findDamage() error {
	latest, err := s.load()
	if err != nil {
		return err
	}
	if !latest.State.Open() {
		_, err = s.replay(snapshot{})
		return err
	}
	for _, err := range s.records(position{Sprint: latest.State.Sprint}) {
		if err != nil {
			return err
		}
	}
	return nil
}
