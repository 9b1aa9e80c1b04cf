package hook

import (
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// respond writes the answer, unless the harness has stopped the hook. Only then
// is a receipt that says delivered true.
func (c *call) respond(stopped error) {
	c.hook.Notifies = c.hook.Notifies && stopped == nil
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
	err := stopped
	if err == nil {
		survivePipeClose()
		_, err = c.Out.Write(output)
	}
	if err != nil {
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
