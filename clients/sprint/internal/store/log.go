package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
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

func (s *Store) damaged(sprint int, cause error) error {
	return fmt.Errorf("%s is damaged: %w; restore it, or move %s away to start afresh", filepath.Join(s.dir, logFile(sprint)), cause, s.dir)
}
