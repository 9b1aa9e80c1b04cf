// Package transcript reads a harness's line-by-line log from its end, at a cost
// that depends on how far back the caller goes and not on the file's size.
package transcript

import (
	"bytes"
	"io"
	"iter"
)

// Reach is how far from the end of a transcript [Backward] goes.
const Reach = 32 << 20

// Most callers stop within the first block. Later ones are larger, to cross a
// long line in few reads.
const (
	firstBlock   = 16 << 10
	largestBlock = 256 << 10
)

// A Line is one line that is not empty. The last line of a log that is still
// being written may be torn.
type Line struct {
	// Text has no newline, and is valid only until the next line is read.
	Text []byte
	// End is the offset just after Text.
	End int64
}

// Has reports whether the line holds a text. It is a cheap way to pass over
// lines that need not be decoded.
func (l Line) Has(text string) bool { return bytes.Contains(l.Text, []byte(text)) }

// Backward yields the lines of the first size bytes of r, from last to first.
// It never skips one: it stops at a read error, and at a line that starts out of
// [Reach].
func Backward(r io.ReaderAt, size int64) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var block, long []byte
		floor := max(0, size-Reach)
		end := size // of the line whose start is being looked for
		for top, step := size, int64(firstBlock); top > floor; step = min(2*step, largestBlock) {
			base := max(floor, top-step)
			if !fill(&block, r, base, top) {
				return
			}
			for rest := block; ; {
				newline := lastNewline(rest)
				if newline < 0 && base > 0 {
					break
				}
				start := base + int64(newline) + 1
				text := rest[newline+1:]
				if end > top {
					if !fill(&long, r, start, end) {
						return
					}
					text = long
				}
				if start == 0 {
					text = bytes.TrimPrefix(text, []byte("\ufeff"))
				}
				if len(text) > 0 && !yield(Line{text, end}) || start == 0 {
					return
				}
				rest, end = rest[:newline], start-1
			}
			top = base
		}
	}
}

// lastNewline looks forward first because only that search is vectorized, and
// most blocks of a long line have no newline.
func lastNewline(block []byte) int {
	if bytes.IndexByte(block, '\n') < 0 {
		return -1
	}
	return bytes.LastIndexByte(block, '\n')
}

// fill reads a range of r into a buffer that it reuses.
func fill(buffer *[]byte, r io.ReaderAt, from, to int64) bool {
	if int64(cap(*buffer)) < to-from {
		*buffer = make([]byte, to-from)
	}
	*buffer = (*buffer)[:to-from]
	n, _ := r.ReadAt(*buffer, from) // a short read is the only failure that matters
	return n == len(*buffer)
}
