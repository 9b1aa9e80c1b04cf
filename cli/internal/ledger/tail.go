package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

// A tail is what the end of a ledger says about the next line.
type tail struct {
	offset   int64 // where the next line goes
	sequence uint64
	project  string

	unterminated bool // the last line is whole, but for its newline
	torn         int  // bytes of a line that a killed writer left
	garbled      int  // unreadable lines after the last good one
}

// numbered is all that is read of a last line, so a newer release's lines count too.
type numbered struct {
	Project string `json:"project_dir"`
	Receipt struct {
		Sequence uint64 `json:"sequence"`
	} `json:"receipt"`
}

// readTail reads back from the end only as far as the last good line.
func readTail(file *os.File) (tail, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return tail{}, err
	}
	for window := int64(4 << 10); ; window *= 8 {
		data := make([]byte, min(window, size))
		if _, err := file.ReadAt(data, size-int64(len(data))); err != nil {
			return tail{}, err
		}
		if end, found := parseTail(data, size); found {
			return end, nil
		}
	}
}

// parseTail reports false if data, a file's end, does not reach back far enough.
func parseTail(data []byte, size int64) (end tail, found bool) {
	whole := int64(len(data)) == size
	end.offset = size
	for last := true; len(data) > 0; last = false {
		cut := bytes.LastIndexByte(data, '\n')
		if cut < 0 && !whole {
			return tail{}, false
		}
		line := data[cut+1:]
		data = data[:max(0, cut)]

		var entry numbered
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &entry) == nil && entry.Receipt.Sequence > 0:
			end.sequence, end.project, end.unterminated = entry.Receipt.Sequence, entry.Project, last
			return end, true
		case last:
			end.torn, end.offset = len(line), size-int64(len(line))
		default:
			end.garbled++
		}
	}
	return end, whole
}

func (t tail) damage() string {
	var faults []string
	if t.garbled > 0 {
		faults = append(faults, fmt.Sprintf("%d unreadable line(s)", t.garbled))
	}
	if t.torn > 0 {
		faults = append(faults, fmt.Sprintf("a torn line of %d bytes, now removed", t.torn))
	}
	if faults == nil {
		return ""
	}
	return fmt.Sprintf("after receipt %d the ledger had %s", t.sequence, strings.Join(faults, " and "))
}
