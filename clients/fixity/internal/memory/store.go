// Package memory keeps one project's signals, and decides when two findings are
// the same signal and when one reverses another.
//
// Its folder holds:
//
//	signals/XXX.json  every signal, in a bucket chosen by its id
//	aliases/XXX.json  the second topic of a correction, pointing to its signal
//	sessions/XX.json  what each session has in its context
//	top.json          a copy of the signals worth telling, in rank order
//
// So a call reads a few small files, however many signals there are. Files are
// replaced whole, and readers need no lock.
package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// How many signals of a kind are worth telling.
const (
	maxTopCorrections = 24
	maxTopOthers      = 6
)

// A Store is one reading of a folder. Changes stay in memory, unless they are
// made in [Update].
type Store struct {
	dir      string
	signals  *table[Signal]
	aliases  *table[alias]
	sessions *table[Session]

	top        []Signal
	topChanged bool
	overturned []Signal
}

func newStore(dir string) *Store {
	return &Store{
		dir:      dir,
		signals:  newTable[Signal](filepath.Join(dir, "signals"), 3, 12),
		aliases:  newTable[alias](filepath.Join(dir, "aliases"), 3, 12),
		sessions: newTable[Session](filepath.Join(dir, "sessions"), 2, 4),
	}
}

// Open reads the store in dir, which may be empty.
func Open(dir string) (*Store, error) {
	s := newStore(dir)
	top, exists, err := readFile[Signal](s.topPath())
	if err != nil {
		return nil, err
	}
	s.top = top
	// It is a copy, so moving a damaged one away loses nothing. In version 1 it
	// also listed errors with no fix, which may have kept others out.
	if !exists || slices.ContainsFunc(top, func(signal Signal) bool { return !signal.Recurs() }) {
		s.top = nil
		if _, err := os.Stat(s.signals.dir); err == nil {
			return s, s.Rerank()
		}
	}
	return s, nil
}

// Update opens the store under its lock, runs change, and saves the result. If
// change fails, nothing is saved.
func Update(ctx context.Context, dir string, change func(*Store) error) error {
	unlock, err := clientkit.Lock(ctx, filepath.Join(dir, "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	s, err := Open(dir)
	if err != nil {
		return err
	}
	if err := change(s); err != nil {
		return err
	}
	return s.save()
}

// save writes in the order that makes a kill between two files harmless. The top
// list goes first, so a reversed correction is no longer told. Sessions go
// last, so a signal is at worst told twice.
func (s *Store) save() error {
	if _, err := os.Stat(s.topPath()); s.topChanged || err != nil {
		if err := writeFile(s.topPath(), s.top); err != nil {
			return err
		}
	}
	for _, flush := range []func() error{s.aliases.flush, s.signals.flush, s.sessions.flush} {
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) topPath() string { return filepath.Join(s.dir, "top.json") }

// Changed reports whether there is anything to save.
func (s *Store) Changed() bool {
	return s.topChanged || len(s.signals.dirty)+len(s.aliases.dirty)+len(s.sessions.dirty) > 0
}

// Top returns the recurring signals that rank highest, best first, without
// their occurrences.
func (s *Store) Top() []Signal { return s.top }

// Get returns the signal with an id, and whether there is one.
func (s *Store) Get(id string) (Signal, bool, error) { return s.signals.get(id) }

// Require returns the signal with an id, or an error if there is none.
func (s *Store) Require(id string) (Signal, error) {
	signal, ok, err := s.signals.get(id)
	if ok || err != nil {
		return signal, err
	}
	// After a kill, or once its bucket is moved away, only the copy may be left.
	if at := slices.IndexFunc(s.top, func(signal Signal) bool { return signal.ID == id }); at >= 0 {
		return s.top[at], nil
	}
	return Signal{}, fmt.Errorf("no signal has the id %q; `lifeloop-fixity list --all` shows them", id)
}

// All reads every signal in dir, best first. With an error, it still returns
// those in the files that are sound.
func All(dir string) ([]Signal, error) {
	all, err := newStore(dir).signals.all()
	slices.SortFunc(all, byRank)
	return all, err
}

// Forget removes a signal.
func (s *Store) Forget(id string) error {
	signal, err := s.Require(id)
	if err != nil {
		return err
	}
	s.demote(id)
	for _, name := range namesOf(signal.Want, signal.Avoid) {
		if err := s.aliases.remove(name); err != nil {
			return err
		}
	}
	return s.signals.remove(id)
}

// Rerank rebuilds the top list from every signal. With an error, it has used
// those in the files that are sound.
func (s *Store) Rerank() error {
	all, err := s.signals.all()
	s.top, s.topChanged = nil, true
	for _, signal := range all {
		s.promote(signal)
	}
	return err
}

func (s *Store) put(signal Signal) error {
	s.demote(signal.ID)
	s.promote(signal)
	evicted, err := s.signals.put(signal)
	s.demote(evicted)
	return err
}

func (s *Store) promote(signal Signal) {
	if !signal.Recurs() {
		return
	}
	signal.Recent = nil
	at, _ := slices.BinarySearchFunc(s.top, signal, byRank)
	s.top, s.topChanged = slices.Insert(s.top, at, signal), true

	room := maxTopOthers
	if signal.Kind == Correction {
		room = maxTopCorrections
	}
	last := slices.IndexFunc(s.top, func(other Signal) bool { return other.Kind == signal.Kind }) + room
	if last < len(s.top) && s.top[last].Kind == signal.Kind {
		s.top = slices.Delete(s.top, last, last+1)
	}
}

// demote takes a signal off the top list, and reports whether it was there.
func (s *Store) demote(id string) bool {
	at := slices.IndexFunc(s.top, func(signal Signal) bool { return signal.ID == id })
	if at >= 0 {
		s.top, s.topChanged = slices.Delete(s.top, at, at+1), true
	}
	return at >= 0
}
