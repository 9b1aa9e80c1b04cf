package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
)

// A LineError is a line of a ledger that cannot be read.
type LineError struct {
	Path string
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Entries yields the numbered receipts in order, and then any others. It goes
// on after a [LineError]. A last line with no newline is still being written,
// or was torn, and is left out unless it is whole.
func (s Session) Entries() iter.Seq2[Entry, error] { return s.EntriesAfter(&Cursor{}) }

// A Cursor is how far a session has been read. The zero value is its start.
type Cursor struct {
	sequenced, unsequenced position
}

type position struct {
	offset int64
	lines  int
}

// End returns a cursor past what the session holds now. Line numbers in later
// errors count from there.
func (s Session) End() *Cursor {
	size := func(name string) position {
		info, err := os.Stat(s.path(name))
		if err != nil {
			return position{}
		}
		return position{offset: info.Size()}
	}
	return &Cursor{size(sequencedFile), size(unsequencedFile)}
}

// EntriesAfter is like [Session.Entries] from a cursor, which it moves on.
func (s Session) EntriesAfter(cursor *Cursor) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		_ = cursor.sequenced.read(s.path(sequencedFile), yield) && cursor.unsequenced.read(s.path(unsequencedFile), yield)
	}
}

func (p *position) read(path string, yield func(Entry, error) bool) bool {
	file, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || yield(Entry{}, err)
	}
	defer file.Close()
	reader := bufio.NewReader(io.NewSectionReader(file, p.offset, math.MaxInt64))
	for {
		line, readErr := reader.ReadBytes('\n')
		if readErr != nil && readErr != io.EOF {
			return yield(Entry{}, readErr)
		}
		entry, err := decodeEntry(line)
		if readErr != nil && err != nil {
			return true
		}
		p.offset += int64(len(line))
		if err != nil {
			err = &LineError{path, p.lines + 1, err}
		}
		if readErr == nil {
			p.lines++
		}
		if len(bytes.TrimSpace(line)) > 0 && !yield(entry, err) {
			return false
		}
	}
}
