package tomlhooks

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// The parser holds a node for each part of a key and each item of a list, compares
// each key with all before it, and holds each line for an error.
const (
	maxBytes = 1 << 20
	maxLines = 50_000
	maxItems = 7_000
	maxDepth = 100
)

// A record is a small table of a kind that the harness adds by itself.
const (
	maxRecords      = 15_000
	maxRecordItems  = 32
	maxRecordsBytes = 4 << 20
	// pieceItems is the size from which a piece ends at the next record.
	pieceItems = 4_000
)

// A limitError matches [errors.ErrUnsupported] too, since the file may be sound.
type limitError struct {
	limit int
	unit  string
}

func (e limitError) Error() string {
	return fmt.Sprintf("it is over the limit of %d %s; take out what is not in use", e.limit, e.unit)
}

func (limitError) Unwrap() []error { return []error{contract.ErrUnreadable, errors.ErrUnsupported} }

// Split refuses a file that would cost too much to parse. Tables whose headers start
// with one of records have a limit of their own. It cuts a file with many of
// them into pieces, which are cheap to decode one after another into the same value.
func Split(file []byte, records ...string) (pieces [][]byte, err error) {
	size := maxBytes
	if len(records) > 0 {
		size = maxRecordsBytes
	}
	switch {
	case len(file) > size:
		return nil, limitError{size >> 20, "MiB"}
	case bytes.Count(file, []byte("\n")) > maxLines:
		return nil, limitError{maxLines, "lines"}
	}
	var start, depth, items, found, free, inPiece int
	for at, mark := range marks(file) {
		isRecord := func(header string) bool { return bytes.HasPrefix(file[at:], []byte(header)) }
		if depth == 0 && mark == '[' && slices.ContainsFunc(records, isRecord) {
			if found, free = found+1, maxRecordItems; inPiece >= pieceItems {
				pieces, start, inPiece = append(pieces, file[start:at]), at, 0
			}
		}
		switch mark {
		case ']', '}':
			depth = max(0, depth-1)
			continue
		case '[', '{':
			depth++
		}
		if free, inPiece = free-1, inPiece+1; free < 0 {
			items++
		}
		switch {
		case depth > maxDepth:
			return nil, limitError{maxDepth, "levels"}
		case items > maxItems:
			return nil, limitError{maxItems, "items"}
		case found > maxRecords:
			return nil, limitError{maxRecords, "tables"}
		}
	}
	return append(pieces, file[start:]), nil
}
