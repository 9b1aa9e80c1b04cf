package session

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A client's own warnings must not swell the ledger.
const maxWarnings, maxWarningBytes = 32, 2 << 10

// A Receipt is a receipt with what the ledger keeps beside it.
type Receipt struct {
	contract.LifecycleReceipt
	Took time.Duration
	// BudgetBytes is what the client was told that it had.
	BudgetBytes uint64
	// Tool is the call that it is about, if any.
	Tool *contract.Tool
}

// Receipts returns the receipts that it has not returned before. Each says what
// the harness was really given, so none is due before [Draft.Written].
func (d *Draft) Receipts() []Receipt {
	var receipts []Receipt
	for _, x := range d.exchanges {
		if !x.recorded {
			x.recorded = true
			receipts = append(receipts, Receipt{d.receipt(x), x.took, x.facts.BudgetBytes, x.event.Tool})
		}
	}
	return receipts
}

func (d *Draft) receipt(x *exchange) contract.LifecycleReceipt {
	receipt := x.placed
	if x.facts.Pressure != nil {
		receipt.TelemetrySummary, _ = json.Marshal(x.facts.Pressure) // it holds no raw JSON
	}
	if x.facts.Degradation != nil {
		receipt.CapabilityDegradations = append(receipt.CapabilityDegradations, *x.facts.Degradation)
	}
	if x.event.Offer > 0 {
		receipt.Warnings = append(receipt.Warnings, contract.Warning{Code: "offered_again", Message: "the model lacked the standing context, so the client was asked again"})
	}
	if x.shortcoming != nil {
		receipt.Degrade(*x.shortcoming)
	}
	directed := x.directive != nil && x.directive.Code != DirectiveRefused
	switch {
	case x.directive == nil, directed && !d.written:
	case x.directive.Code == DirectiveHonoured:
		receipt.Warnings = append(receipt.Warnings, *x.directive)
	default:
		receipt.Degrade(*x.directive)
	}
	if d.stops() && takeBack(&receipt, contract.PayloadReceipt.Injected) {
		what := "the prompt was blocked"
		if d.carries(contract.ActionDeny) {
			what = "the call was denied"
		}
		receipt.Degrade(contract.Warning{Code: string(contract.FailurePlacementUnavailable), Message: what + ", so nothing was injected"})
	}
	if d.writeErr != nil && (takeBack(&receipt, inAnswer) || directed) {
		receipt.Fail(contract.FailureTransportError, "the harness did not take the answer: "+d.writeErr.Error())
	}
	BoundWarnings(&receipt)
	return receipt
}

// takeBack marks as skipped the payloads that were placed and then not given,
// and reports whether there were any.
func takeBack(receipt *contract.LifecycleReceipt, notGiven func(contract.PayloadReceipt) bool) bool {
	if !slices.ContainsFunc(receipt.PayloadReceipts, notGiven) {
		return false
	}
	receipt.PayloadReceipts = slices.Clone(receipt.PayloadReceipts)
	for i, payload := range receipt.PayloadReceipts {
		if notGiven(payload) {
			receipt.PayloadReceipts[i].Status = contract.PayloadSkipped
		}
	}
	return true
}

func inAnswer(payload contract.PayloadReceipt) bool {
	return payload.Placed() && payload.Placement != contract.PlacementReceiptOnly
}

// BoundWarnings keeps a receipt's last warnings, which are Lifeloop's own, and
// the start of each.
func BoundWarnings(receipt *contract.LifecycleReceipt) {
	receipt.Warnings = slices.Clone(receipt.Warnings[max(0, len(receipt.Warnings)-maxWarnings):])
	for i := range receipt.Warnings {
		warning := &receipt.Warnings[i]
		warning.Code, warning.Message = Cut(warning.Code, maxWarningBytes), Cut(warning.Message, maxWarningBytes)
	}
}
