package hook

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// add queues a receipt. The pointer to it is good until the next add.
func (c *call) add(receipt contract.LifecycleReceipt, began time.Time, budget uint64) *contract.LifecycleReceipt {
	origin := ledger.OriginHook
	if os.Getenv(EnvOrigin) == string(ledger.OriginProbe) {
		origin = ledger.OriginProbe
	}
	c.entries = append(c.entries, ledger.Entry{
		Origin: origin, ProjectDir: c.root, Hook: cut(c.native.Hook, 64),
		LatencyUS: time.Since(began).Microseconds(), BudgetBytes: budget, Receipt: receipt,
	})
	return &c.entries[len(c.entries)-1].Receipt
}

// respond writes the answer. Only then is a receipt that says delivered true.
func (c *call) respond() {
	c.answer.Context = c.delivery.Text()
	if c.blocked() {
		c.answer.Context = ""
		c.withhold(func(receipt *contract.LifecycleReceipt) {
			receipt.Degrade(contract.Warning{Code: string(contract.FailurePlacementUnavailable), Message: "the prompt was blocked, so nothing was injected"})
		}, inContext)
	}
	var lines []string
	for _, note := range c.delivery.Notes() {
		lines = append(lines, c.profile.ID+": "+screen.Text(note))
	}
	c.answer.Notice = strings.TrimSpace(strings.Join(append(lines, c.takeNotice()), "\n"))
	c.responded = true

	output := c.Adapter.Render(c.hook.Name, c.answer)
	c.trace.log("answer", "bytes", len(output), "context_bytes", len(c.answer.Context), "notice", c.answer.Notice != "", "directive", c.answer.Directive != nil)
	if len(output) == 0 {
		return
	}
	survivePipeClose()
	if _, err := c.Out.Write(output); err != nil {
		c.withhold(func(receipt *contract.LifecycleReceipt) {
			receipt.Fail(contract.FailureTransportError, "the harness did not take the answer: "+err.Error())
		}, func(p contract.PayloadReceipt) bool { return placed(p) && p.Placement != contract.PlacementReceiptOnly })
		return
	}
	for i := range c.entries {
		if entry := &c.entries[i]; slices.ContainsFunc(entry.Receipt.PayloadReceipts, inContext) {
			entry.RenderedDigest, entry.RenderedBytes = contract.Digest(c.answer.Context), len(c.answer.Context)
			entry.TranscriptPath, entry.TranscriptOffset = c.native.Transcript, c.transcript.size
		}
	}
}

// withhold takes back what the receipts claim for an answer that is not given.
func (c *call) withhold(explain func(*contract.LifecycleReceipt), lost func(contract.PayloadReceipt) bool) {
	c.withheld = true
	for i := range c.entries {
		receipt := &c.entries[i].Receipt
		claimed := c.responded && slices.ContainsFunc(receipt.Warnings, func(w contract.Warning) bool { return w.Code == directiveHonoured })
		for j, payload := range receipt.PayloadReceipts {
			if lost(payload) {
				receipt.PayloadReceipts[j].Status, claimed = contract.PayloadSkipped, true
			}
		}
		if claimed {
			explain(receipt)
		}
	}
}

func placed(p contract.PayloadReceipt) bool {
	return p.Status == contract.PayloadDelivered || p.Status == contract.PayloadDegraded
}

func inContext(p contract.PayloadReceipt) bool {
	return placed(p) && (p.Placement == contract.PlacementDeveloperEquivalentFrame || p.Placement == contract.PlacementPrePromptFrame)
}

// record stores the receipts, reports any that the ledger has lost, and tells
// a subscribed client of its own.
func (c *call) record(ctx context.Context) {
	c.reportFaults(ctx)
	stored, gap, lost := c.store()
	if c.memory.Lost > 0 && len(stored) > 0 && lost == 0 {
		gap = strings.TrimPrefix(fmt.Sprintf("%s; %d earlier receipt(s) could not be written", gap, c.memory.Lost), "; ")
		c.remember(func(m *memory) { m.Lost = 0 })
	}
	if gap != "" {
		c.raise(ctx, contract.EventReceiptGapDetected, contract.Facts{}).Degrade(contract.Warning{Code: ledger.GapCode, Message: gap})
		more, _, moreLost := c.store()
		stored, lost = append(stored, more...), lost+moreLost
	}
	if lost > 0 {
		c.remember(func(m *memory) { m.Lost += lost })
	}
	c.takeNotice()
	if !c.profile.Subscribes(contract.EventReceiptEmitted) {
		return
	}
	awaited := func(p contract.PayloadReceipt) bool { return slices.Contains(c.profile.ReceiptKinds, p.PayloadKind) }
	for _, entry := range stored {
		if len(c.profile.ReceiptKinds) > 0 && !slices.ContainsFunc(entry.Receipt.PayloadReceipts, awaited) {
			continue
		}
		request := c.request(c.ownEvent(contract.EventReceiptEmitted), contract.Facts{Receipt: &entry.Receipt})
		request.HarnessSessionID = entry.Receipt.HarnessSessionID
		_, err := c.connect().Call(ctx, &contract.DispatchEnvelope{SchemaVersion: contract.SchemaVersion, Request: *request})
		c.trace.log("receipt.emitted", "receipt", entry.Receipt.ReceiptID, "error", err)
	}
}

// store appends the queued receipts to their ledgers. A reset can put them in two.
func (c *call) store() (entries []ledger.Entry, damage string, lost int) {
	entries, c.entries = c.entries, nil
	for rest := entries; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(e ledger.Entry) bool { return e.Receipt.HarnessSessionID != rest[0].Receipt.HarnessSessionID })
		if n < 0 {
			n = len(rest)
		}
		ctx, cancel := c.lockContext()
		outcome, err := c.Store.Append(ctx, rest[:n])
		cancel()
		if err != nil {
			lost += n
			c.notices = append(c.notices, notice{"ledger", "receipts cannot be written: " + err.Error()})
			fmt.Fprintf(c.Err, "lifeloop: %d receipt(s) could not be written: %s\n", n, screen.Line(err.Error()))
		}
		if outcome.First && c.Tidy != nil {
			c.Tidy()
		}
		damage, rest = damage+outcome.Damage, rest[n:]
	}
	for _, entry := range entries {
		c.trace.log("receipt", "event", entry.Receipt.Event, "status", entry.Receipt.Status, "latency_us", entry.LatencyUS, "warnings", entry.Receipt.Warnings)
	}
	return entries, damage, lost
}
