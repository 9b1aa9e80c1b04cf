package ledger

import (
	"errors"
	"hash/crc32"
	"io/fs"
	"os"

	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

// A watchedFile is a ledger that may be replaced between two reads.
type watchedFile struct {
	path string
	// file is held open, so that what was written just before a deletion is still read.
	file *os.File
	position
	// head sums the start of what has been read, which holds a receipt's id. It
	// tells a new ledger from the old one, whose inode it may have been given.
	head uint32
}

// skipToEnd leaves a torn last line unread, since the next append writes over it.
// Line numbers in later errors count from there.
func (f *watchedFile) skipToEnd() {
	file, err := os.Open(f.path)
	if err != nil {
		return // a read will report it
	}
	f.file = file
	if info, err := file.Stat(); err == nil {
		f.offset = info.Size()
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], f.offset-1); err == nil && last[0] != '\n' {
		for line := range transcript.Backward(file, f.offset) {
			if _, err := decodeEntry(line.Text); err != nil {
				f.offset -= int64(len(line.Text))
			}
			break
		}
	}
	f.head = f.sumHead()
}

// read finishes the file that is held, and goes on in the one that has the path now.
func (f *watchedFile) read(yield func(Entry, error) bool) bool {
	current, err := os.Open(f.path)
	more := f.file == nil || f.readHeld(yield)
	f.close()
	if err != nil {
		return more && (errors.Is(err, fs.ErrNotExist) || yield(Entry{}, err))
	}
	f.file = current
	return more && f.readHeld(yield)
}

func (f *watchedFile) readHeld(yield func(Entry, error) bool) bool {
	if info, err := f.file.Stat(); err == nil && info.Size() < f.offset || f.sumHead() != f.head {
		f.position = position{}
	}
	more := f.readFrom(f.file, yield)
	f.head = f.sumHead()
	return more
}

func (f *watchedFile) sumHead() uint32 {
	head := make([]byte, min(f.offset, pageBytes))
	n, _ := f.file.ReadAt(head, 0) // a short read gives another sum
	return crc32.ChecksumIEEE(head[:n])
}

func (f *watchedFile) close() {
	if f.file != nil {
		f.file.Close()
		f.file = nil
	}
}
