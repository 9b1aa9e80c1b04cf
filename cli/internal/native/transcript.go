package native

import (
	"fmt"
	"os"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Transcript is the harness's log of the session, as a call found it.
type Transcript struct {
	Size   int64
	exists bool
	input  *Input
}

// StatTranscript notes where the transcript ends now.
func (in *Input) StatTranscript() Transcript {
	info, err := os.Stat(in.Transcript)
	if err != nil || !info.Mode().IsRegular() {
		return Transcript{input: in}
	}
	return Transcript{input: in, exists: true, Size: info.Size()}
}

// Read examines its tail. One that cannot be opened shows nothing.
func (t Transcript) Read(known session.Position) (reading session.Reading, err error) {
	in := t.input
	if in.adapter.Read == nil || !t.exists {
		return reading, nil
	}
	err = harness.WithTranscript(in.Transcript, func(log harness.Transcript) error {
		log.Size, log.Position = t.Size, known
		reading = in.adapter.Read(in.Call, log)
		return nil
	})
	return reading, err
}

// Snapshot examines a transcript's tail outside any hook call. The adapter must
// have a Read.
func Snapshot(adapter *harness.Adapter, path string) (reading session.Reading, err error) {
	err = harness.WithTranscript(path, func(log harness.Transcript) error {
		log.Seen = log.Size
		reading = adapter.Read(harness.Call{}, log)
		return nil
	})
	if err != nil {
		return reading, fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
	}
	return reading, nil
}
