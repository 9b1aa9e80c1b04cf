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
	return p.readFrom(file, yield)
}

func (p *position) readFrom(file *os.File, yield func(Entry, error) bool) bool {
	lines := bufio.NewScanner(io.NewSectionReader(file, p.offset, math.MaxInt64))
	lines.Buffer(make([]byte, 32<<10), math.MaxInt)
	lines.Split(splitLines)
	var entry Entry
	for lines.Scan() {
		line := lines.Bytes()
		ended := line[len(line)-1] == '\n'
		err := entry.decode(line)
		if !ended && err != nil {
			break
		}
		p.offset += int64(len(line))
		if err != nil {
			err = &LineError{file.Name(), p.lines + 1, err}
		}
		if ended {
			p.lines++
		}
		if len(bytes.TrimSpace(line)) > 0 && !yield(entry, err) {
			return false
		}
	}
	return lines.Err() == nil || yield(Entry{}, lines.Err())
}

// splitLines is like [bufio.ScanLines], but keeps each line's end.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	size := bytes.IndexByte(data, '\n') + 1
	if size == 0 && atEOF {
		size = len(data)
	}
	if size == 0 {
		return 0, nil, nil
	}
	return size, data[:size], nil
}
