package ledger

import (
	"fmt"
	"iter"
	"os"

	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

// Latest yields the numbered receipts from the last one back, at a cost that
// depends on how far the caller goes. With a client id it yields only that
// client's, and passes over the other lines without decoding them.
func (s Session) Latest(clientID string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		file, err := os.Open(s.path(sequencedFile))
		if err != nil {
			_ = os.IsNotExist(err) || yield(Entry{}, err)
			return
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		mark := `"client_id":"` + clientID + `"`
		for line := range transcript.Backward(file, info.Size()) {
			if clientID != "" && !line.Has(mark) {
				continue
			}
			entry, err := decodeEntry(line.Text)
			if err != nil {
				err = fmt.Errorf("%s: %w", file.Name(), err)
			}
			// A last line with no newline may still be being written.
			if (err == nil || line.End < info.Size()) && !yield(entry, err) {
				return
			}
		}
	}
}
