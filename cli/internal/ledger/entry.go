package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/segmentio/asm/cpu"
	quickjson "github.com/segmentio/encoding/json"

	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Version is the format of a ledger line, and of a key's record.
const Version = 1

// An Origin is what made a receipt.
type Origin string

// The origins. Only a hook's receipts show that a real install fires.
const (
	OriginHook   Origin = "hook"
	OriginInvoke Origin = "invoke"
	OriginProbe  Origin = envvar.OriginProbe
)

// An Entry is one line of a ledger. It never holds a prompt or a body.
type Entry struct {
	Version    int    `json:"v"`
	Origin     Origin `json:"origin"`
	ProjectDir string `json:"project_dir,omitempty"`
	// Hook is the native hook that was called.
	Hook string `json:"hook,omitempty"`
	// LatencyUS is how long the event took, the client's call included.
	LatencyUS int64 `json:"latency_us,omitempty"`
	// BudgetBytes is what the client was told that it had.
	BudgetBytes uint64 `json:"budget_bytes,omitempty"`

	// The next four are set if this receipt put a payload in the model's
	// context. They describe the whole string that the hook call injected, which
	// the receipts of one invocation share. The transcript had TranscriptOffset
	// bytes before it.
	RenderedDigest   string `json:"rendered_digest,omitempty"`
	RenderedBytes    int    `json:"rendered_bytes,omitempty"`
	TranscriptPath   string `json:"transcript_path,omitempty"`
	TranscriptOffset int64  `json:"transcript_offset,omitempty"`
	// PlainFingerprint is also set if that string was plain text.
	PlainFingerprint string `json:"plain_fingerprint,omitempty"`

	// Tool is set if the event was about a tool call.
	Tool *Tool `json:"tool,omitempty"`

	Receipt contract.LifecycleReceipt `json:"receipt"`
}

// A Tool is all that a ledger keeps of a tool call.
type Tool struct {
	ID   string            `json:"id"`
	Kind contract.ToolKind `json:"kind"`
	Name string            `json:"name"`
}

// ErrNewer is matched by the error for a record that a later release wrote.
var ErrNewer = errors.New("it was written by a newer lifeloop; upgrade to read it")

func decodeEntry(line []byte) (entry Entry, err error) {
	err = entry.decode(line)
	return entry, err
}

// decode replaces the entry, and shares no memory with what it held.
func (e *Entry) decode(line []byte) (err error) {
	if !e.decodeQuickly(line) {
		*e = Entry{}
		err = json.Unmarshal(line, e)
	}
	if len(line) > 1<<20 {
		debug.FreeOSMemory() // reading it left several copies behind, and the caller will make more
	}
	switch {
	case e.Version > Version:
		err = fmt.Errorf("format %d: %w", e.Version, ErrNewer)
	case err != nil:
	case e.Version < 1:
		err = errors.New("it has no format version")
	default:
		return contract.Validate(&e.Receipt)
	}
	*e = Entry{}
	return err
}

// The quick decoder's AVX2 code leaves the registers dirty, which slows the code
// after it: with it, a line that is not all ASCII takes twice as long.
func init() { cpu.X86 = 0 }

// decodeQuickly reads an ordinary line several times faster than encoding/json.
// It reports false for any other, so that encoding/json alone says what is damage.
func (e *Entry) decodeQuickly(line []byte) bool {
	// This decoder bounds no depth, and may wrap a number that overflows to one above maxNumber.
	const maxLine, maxNumber = 8 << 10, 1 << 59
	*e = Entry{}
	receipt := &e.Receipt
	receipt.PayloadReceipts = make([]contract.PayloadReceipt, 0, 1) // or it makes room for ten
	if len(line) > maxLine || quickjson.Unmarshal(line, e) != nil {
		return false
	}
	if len(receipt.PayloadReceipts) == 0 {
		receipt.PayloadReceipts = nil
	}
	largest := max(uint64(e.Version), uint64(e.LatencyUS), e.BudgetBytes, uint64(e.RenderedBytes), uint64(e.TranscriptOffset), receipt.AtEpochS)
	if receipt.Sequence != nil {
		largest = max(largest, *receipt.Sequence)
	}
	for _, payload := range receipt.PayloadReceipts {
		largest = max(largest, payload.ByteSize)
	}
	return largest <= maxNumber
}
