package hook

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/rendered"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

const maxNameBytes = 128

// A recorder writes one call's receipts to the ledger.
type recorder struct {
	*call
	// injected is the answer's text for the model, and transcriptSize is where
	// in the transcript to start looking for it.
	injected       string
	transcriptSize int64

	recorded []ledger.Entry
}

// drain records a draft's receipts, and then the receipt of any gap that this
// brought to light.
func (r *recorder) drain(ctx context.Context, draft *session.Draft) {
	for range 2 {
		draft.Recorded(ctx, r.record(draft.Receipts()))
	}
}

// record appends receipts to their ledgers. A reset can put them in two.
func (r *recorder) record(receipts []session.Receipt) (result session.Recording) {
	var batch []ledger.Entry
	for i, receipt := range receipts {
		batch = append(batch, r.entry(receipt))
		if last := i == len(receipts)-1; last || receipts[i+1].HarnessSessionID != receipt.HarnessSessionID {
			r.append(batch, &result)
			batch = nil
		}
	}
	return result
}

func (r *recorder) append(entries []ledger.Entry, result *session.Recording) {
	ctx, cancel := r.lockContext()
	defer cancel()
	outcome, err := r.Store.Append(ctx, entries)
	result.Damage += outcome.Damage
	if err != nil {
		result.Lost += len(entries)
		result.Err = err
		fmt.Fprintf(r.Err, "lifeloop: %s could not be written: %s\n", screen.Count(len(entries), "receipt"), screen.Line(err.Error()))
	} else {
		result.Written += len(entries)
	}
	if outcome.First && r.Tidy != nil {
		r.Tidy()
	}
	for _, entry := range entries {
		r.trace.log("receipt", "event", entry.Receipt.Event, "status", entry.Receipt.Status, "latency_us", entry.LatencyUS, "warnings", entry.Receipt.Warnings)
	}
	r.recorded = append(r.recorded, entries...)
}

func (r *recorder) entry(receipt session.Receipt) ledger.Entry {
	entry := r.newEntry(receipt.Tool)
	entry.LatencyUS, entry.BudgetBytes, entry.Receipt = receipt.Took.Microseconds(), receipt.BudgetBytes, receipt.LifecycleReceipt
	if !slices.ContainsFunc(receipt.PayloadReceipts, contract.PayloadReceipt.Injected) {
		return entry
	}
	entry.RenderedDigest, entry.RenderedBytes = contract.Digest(r.injected), len(r.injected)
	entry.TranscriptPath, entry.TranscriptOffset = r.input.Transcript, r.transcriptSize
	if r.profile.Render == profiles.RenderPlain {
		entry.PlainFingerprint = rendered.PlainFingerprint(r.injected)
	}
	return entry
}

// newEntry returns a ledger entry for this call, with no receipt yet.
func (c *call) newEntry(tool *contract.Tool) ledger.Entry {
	entry := ledger.Entry{Origin: ledger.OriginHook, ProjectDir: c.root, Hook: session.Cut(c.input.Hook, maxNameBytes)}
	if os.Getenv(envvar.Origin) == envvar.OriginProbe {
		entry.Origin = ledger.OriginProbe
	}
	if tool != nil {
		entry.Tool = &ledger.Tool{ID: session.Cut(tool.ID, maxNameBytes), Kind: tool.Kind, Name: session.Cut(tool.Name, maxNameBytes)}
	}
	return entry
}
