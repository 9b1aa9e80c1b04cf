package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

const (
	progressFile = "after-write.json"
	progressLock = "after-write.lock"
	// maxAttempts keeps one record's failing command from holding up the rest for good.
	maxAttempts = 3
)

// Progress is how far the after-write command has come.
type Progress struct {
	Format int      `json:"format"`
	Next   position `json:"next"`
	// Done counts the intents before Next, of which GivenUp never succeeded.
	Done    int `json:"done"`
	GivenUp int `json:"given_up,omitempty"`
	// Attempts counts the failures of the intent at Next.
	Attempts    int    `json:"attempts,omitempty"`
	LastFailure string `json:"last_failure,omitempty"`
}

// Progress returns how far the after-write command has come. If that record is
// lost it starts over, which "at least once" allows.
func (s *Store) Progress() (Progress, error) {
	data, err := s.disk.read(progressFile, 0)
	if err != nil {
		return Progress{}, err
	}
	var progress Progress
	err = json.Unmarshal(data, &progress)
	if progress.Format > formatVersion {
		return Progress{}, s.tooNew(progress.Format)
	}
	if _, short := s.disk.read(logFile(progress.Next.Sprint), progress.Next.Offset); err != nil || errors.Is(short, errShort) {
		progress = Progress{}
	}
	progress.Format = firstFormat
	return progress, nil
}

// RunIntents calls run for each record whose after-write command is still
// owed, in order, and stops at a failure that will be tried again. The context
// bounds only the wait for another caller; writers are never held up.
func (s *Store) RunIntents(ctx context.Context, run func(Record) error) error {
	unlock, err := s.disk.lock(ctx, progressLock)
	if err != nil {
		return err
	}
	defer unlock()
	progress, err := s.Progress()
	if err != nil {
		return err
	}
	for record, err := range s.records(progress.Next) {
		if err != nil {
			return err
		}
		if record.AfterWrite == "" {
			continue
		}
		if err := run(record); err != nil {
			progress.LastFailure = fmt.Sprintf("sprint %d, operation %d: %v", record.Sprint, record.Seq, err)
			if progress.Attempts++; progress.Attempts < maxAttempts {
				return errors.Join(errors.New(progress.LastFailure), s.disk.replace(progressFile, encodeLine(progress)))
			}
			progress.GivenUp++
		}
		progress.Next, progress.Done, progress.Attempts = record.end, progress.Done+1, 0
		if err := s.disk.replace(progressFile, encodeLine(progress)); err != nil {
			return err
		}
	}
	return nil
}
