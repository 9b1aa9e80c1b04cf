// Package store keeps a project's sprints, and is the only writer of their state.
//
//	snapshot.json              the latest state, and how much of its log that covers
//	sprints/N/log.jsonl        one line for each committed operation
//	sprints/N/evidence/HEX     diffs and command output, named by their SHA-256
//	sprints/N/objects/         git objects of the baseline, and the ignore rules then
//	large-files.index          a cache of the ids of large files
//	after-write.json           how far the after-write command has come
//
// The logs are the truth: an operation is committed once its line's newline is
// written. The snapshot only saves replaying them, and may be behind or missing.
// One that is ahead shows that the log has lost its end.
// Nothing under sprints/N is written once that sprint is finalized, though
// [Store.Prune] deletes all but its log.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

const (
	// Format 2 added short packets, their operations, and exclusions in a boundary.
	firstFormat   = 1
	formatVersion = 2
	snapshotFile  = "snapshot.json"
	lockFile      = "lock"
	lockWait      = 30 * time.Second
)

// A Store is one project's sprints.
type Store struct {
	dir  string
	disk disk
}

// Open returns the store in a folder. It reads nothing yet.
func Open(dir string) *Store { return &Store{dir, folder(dir)} }

// SprintDir returns the folder of one sprint.
func (s *Store) SprintDir(sprint int) string { return filepath.Join(s.dir, sprintDir(sprint)) }

// CacheFile returns a file that is no part of the state, for the ids of large files.
func (s *Store) CacheFile() string { return filepath.Join(s.dir, "large-files.index") }

func sprintDir(sprint int) string { return path.Join("sprints", strconv.Itoa(sprint)) }

type snapshot struct {
	Format   int   `json:"format"`
	LogBytes int64 `json:"log_bytes"`
	// Unsynced is how many of those bytes a power cut may take.
	Unsynced int64         `json:"unsynced,omitempty"`
	State    machine.State `json:"state"`
}

// State returns the latest state. It takes no lock and writes nothing.
func (s *Store) State() (machine.State, error) {
	latest, err := s.load()
	return latest.State, err
}

func (s *Store) load() (snapshot, error) {
	data, err := s.disk.read(snapshotFile, 0)
	if err != nil {
		return snapshot{}, err
	}
	var latest snapshot
	err = json.Unmarshal(data, &latest)
	if latest.Format > formatVersion {
		return snapshot{}, s.tooNew(latest.Format)
	}
	if err != nil {
		latest = snapshot{}
	}
	caughtUp, err := s.replay(latest)
	if !errors.Is(err, errShort) {
		return caughtUp, err
	}
	left, err := s.replay(snapshot{})
	if err == nil && (left.State.Sprint != latest.State.Sprint || left.LogBytes < latest.LogBytes-latest.Unsynced) {
		return snapshot{}, s.damaged(latest.State.Sprint, fmt.Errorf("it had %d bytes and is now shorter or gone, so a result may be missing", latest.LogBytes))
	}
	return left, err
}

func (s *Store) replay(latest snapshot) (snapshot, error) {
	for record, err := range s.records(position{latest.State.Sprint, latest.LogBytes}) {
		if err != nil {
			return snapshot{}, err
		}
		if latest.State, err = s.Follow(latest.State, record); err != nil {
			return snapshot{}, err
		}
		latest.LogBytes, latest.Unsynced = record.end.Offset, 0
	}
	return latest, nil
}

// Follow returns the state after a record, given the state before it.
func (s *Store) Follow(state machine.State, record Record) (machine.State, error) {
	next, changed, _ := machine.Apply(state, record.Op)
	if !changed || next.Sprint != record.Sprint || next.Seq != record.Seq {
		return state, s.damaged(record.end.Sprint, fmt.Errorf("operation %d does not follow from those before it", record.Seq))
	}
	return next, nil
}

func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	return s.disk.lock(ctx, lockFile)
}

// Commit applies op to the latest state, and records it if that changed.
// The files under attachments, unless it is "", then join the sprint's folder.
func (s *Store) Commit(ctx context.Context, op machine.Op, attachments string) (next machine.State, changed bool, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return machine.State{}, false, err
	}
	defer unlock()

	latest, err := s.load()
	if err != nil {
		return machine.State{}, false, err
	}
	// The rules see op as a replay will, with invalid UTF-8 already replaced.
	if op, err = reread(op); err != nil {
		return latest.State, false, err
	}
	if next, changed, err = machine.Apply(latest.State, op); !changed {
		return next, false, err
	}
	if next.Sprint != latest.State.Sprint {
		latest.LogBytes = 0
	}
	if attachments != "" {
		if err := s.disk.adopt(attachments, sprintDir(next.Sprint)); err != nil {
			return latest.State, false, fmt.Errorf("keep the evidence: %w", err)
		}
	}
	line := encodeLine(Record{
		Format: formatFor(next), Sprint: next.Sprint, Seq: next.Seq, At: time.Now().UTC().Truncate(time.Second),
		Op: op, AfterWrite: next.Project.AfterWrite,
	})
	// A hook call does not wait for the disk: a power cut costs it a turn's
	// count, or sends a message twice. A verdict and a repair must last.
	durable := op.Actor.Role != machine.Host || op.Kind == machine.Check || op.Kind == machine.SendBack || latest.LogBytes == 0
	var unsynced int64
	if !durable {
		unsynced = latest.Unsynced + int64(len(line))
	}
	if err := s.disk.writeAt(logFile(next.Sprint), latest.LogBytes, line, durable); err != nil {
		return latest.State, false, fmt.Errorf("write the log: %w", err)
	}
	// The operation stands even if this fails; the next load replays it.
	_ = s.disk.replace(snapshotFile, encodeLine(snapshot{formatFor(next), latest.LogBytes + int64(len(line)), unsynced, next}))
	return next, true, nil
}

// formatFor returns the earliest format that holds a state, so that an earlier
// release goes on reading a store until it uses something new.
func formatFor(state machine.State) int {
	if state.Frozen.Packet.FirstRelease() && state.Project.LastAccepted.FirstRelease() {
		return firstFormat
	}
	return formatVersion
}

func reread(op machine.Op) (machine.Op, error) {
	var read machine.Op
	err := json.Unmarshal(encodeLine(op), &read)
	return read, err
}

func encodeLine[T machine.Op | Record | snapshot | Progress](value T) []byte {
	data, _ := json.Marshal(value) // these types always encode
	return append(data, '\n')
}
