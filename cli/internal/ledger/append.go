package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// An Outcome is what an append noticed.
type Outcome struct {
	// Damage describes what was wrong with the ledger's end, if anything.
	Damage string
	// First is set if the receipts were the first of their session.
	First bool
}

// Prepare makes a process's first [Store.Append] quicker, and touches no file.
func Prepare() {
	_, _ = json.Marshal((*Entry)(nil))
	_, _ = json.Marshal((*numbered)(nil))
}

// Append numbers the entries' receipts in place and records them, with one
// write. They must be of one session.
//
// If another process holds the session's lock until ctx ends, they are recorded
// all the same, with no numbers and a warning.
func (s Store) Append(ctx context.Context, entries []Entry) (Outcome, error) {
	session, sequenced := s.sessionOf(&entries[0])
	if !sequenced {
		return Outcome{}, session.appendUnsequenced(entries)
	}
	unlock, err := lock(ctx, session.path("lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		for i := range entries {
			receipt := &entries[i].Receipt
			receipt.Warnings = append(receipt.Warnings, contract.Warning{
				Code: "unsequenced", Message: "this receipt has no number, since another process held the session's lock",
			})
		}
		return Outcome{}, session.appendUnsequenced(entries)
	}
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	outcome, err := session.appendSequenced(entries)
	if err != nil {
		for i := range entries {
			entries[i].Receipt.Sequence = nil
		}
	}
	return outcome, err
}

func (s Session) appendSequenced(entries []Entry) (Outcome, error) {
	file, err := create(s.path(sequencedFile), os.O_RDWR)
	if err != nil {
		return Outcome{}, err
	}
	defer file.Close()
	end, err := readTail(file)
	if err != nil {
		return Outcome{}, err
	}
	// The marker goes first, so that no receipt is ever missing from its project.
	if project := entries[0].ProjectDir; project != end.project {
		if err := s.mark(project); err != nil {
			return Outcome{}, err
		}
	}
	for i := range entries {
		entries[i].Receipt.Sequence = new(end.sequence + uint64(i) + 1)
	}
	lines, err := encode(entries)
	if err != nil {
		return Outcome{}, err
	}
	if end.unterminated {
		lines = append([]byte("\n"), lines...)
	}
	if end.torn > 0 {
		if err := file.Truncate(end.offset); err != nil {
			return Outcome{}, err
		}
	}
	if _, err := file.WriteAt(lines, end.offset); err != nil {
		return Outcome{}, errors.Join(err, file.Truncate(end.offset))
	}
	return Outcome{Damage: end.damage(), First: end.offset == 0}, nil
}

// appendUnsequenced needs no lock. A leading newline keeps these lines apart
// from whatever a killed writer left.
func (s Session) appendUnsequenced(entries []Entry) error {
	lines, err := encode(entries)
	if err != nil {
		return err
	}
	if err := s.mark(entries[0].ProjectDir); err != nil {
		return err
	}
	file, err := create(s.path(unsequencedFile), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), lines...))
	_ = os.Chtimes(s.path(sequencedFile), time.Time{}, time.Now()) // for Written, if there is such a file
	return errors.Join(err, file.Close())
}

func (s Session) mark(project string) error {
	if project == "" {
		return nil
	}
	file, err := create(filepath.Join(s.store.projectDir(project), s.Key), os.O_WRONLY)
	if err != nil {
		return err
	}
	return file.Close()
}

func encode(entries []Entry) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false) // which would store "<" at six times its size
	for i := range entries {
		entries[i].Version = Version
		if err := contract.Validate(&entries[i].Receipt); err != nil {
			return nil, fmt.Errorf("receipt: %w", err)
		}
		if err := encoder.Encode(&entries[i]); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}
