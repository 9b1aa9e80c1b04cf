// Package router takes one event to one client and makes its receipt:
// validate, look up the adapter, negotiate, place, call.
//
// It does no I/O of its own, so a Go host can embed it. The host supplies the
// call to the client and keeps the receipts, which includes numbering them. To
// answer a supported harness's own hooks, use package host of the cli module.
//
// [Router.Invoke] carries payloads to a client. [Router.Collect] carries a
// client's payloads toward a harness, into a [Delivery].
package router

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Router routes events to one client. ClientID and Call are required.
type Router struct {
	// ClientID is the client_id on receipts.
	ClientID string
	// Needs are negotiated before each call.
	Needs []Need

	// Call gives the envelope to the client. Its error is read with [Classify].
	Call func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error)

	// Manifest is the host's manifest. If nil, the request's adapter is looked
	// up with [contract.LookupAdapter].
	Manifest *contract.AdapterManifest

	// Recall returns the [Result.Memo] that the host kept under a key, or nil.
	// Only [Router.Invoke] uses it. If it is nil, idempotency keys are recorded
	// but not enforced.
	Recall func(ctx context.Context, key string) (*Memo, error)

	// Now and NewID give a receipt's time and id. The defaults are the clock
	// and a random id.
	Now   func() time.Time
	NewID func() string
}

// A Result is the outcome of routing one event.
type Result struct {
	// Receipt is unnumbered, unless it is replayed.
	Receipt contract.LifecycleReceipt
	// Response is nil if the client was not called or gave no valid answer.
	Response *contract.CallbackResponse
	// Replayed reports that Receipt is from an earlier call under the same
	// idempotency key. The host should not record it again.
	Replayed bool
	// Memo, if set, is for the host to keep for [Router.Recall], once it has
	// put the numbered receipt in it. A call that failed leaves none, and so
	// may be tried again.
	Memo *Memo
}

// An Error is a failure of a known class, for [Router.Call] to return.
type Error struct {
	Class contract.FailureClass
	Err   error
}

// Error returns the text of the cause.
func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Classify returns the class of an [Error], timeout for a passed deadline, and
// transport_error for anything else.
func Classify(err error) contract.FailureClass {
	if classified, ok := errors.AsType[*Error](err); ok {
		return classified.Class
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return contract.FailureTimeout
	}
	return contract.FailureTransportError
}

// Invoke places the envelope's payloads by the manifest, and hands the
// envelope to the client untouched. Nothing reaches a harness.
//
// It returns an error only where there can be no receipt: for an invalid
// envelope, or for receipt.emitted, which a host sends with no routing.
func (r *Router) Invoke(ctx context.Context, envelope *contract.DispatchEnvelope) (*Result, error) {
	result, err := r.begin(envelope)
	if err != nil {
		return nil, err
	}
	receipt := &result.Receipt
	receipt.PayloadReceipts = unplaced(envelope.Payloads)
	fitVersion(receipt)
	memo, settled := r.recall(ctx, envelope, result)
	if settled {
		return result, nil
	}
	if manifest := r.admit(&envelope.Request, receipt); manifest != nil {
		placeAll(envelope.Payloads, receipt, byManifest(manifest))
	}
	undelivered := contract.PayloadSkipped
	if receipt.Status != contract.StatusFailed {
		r.call(ctx, envelope, result)
		undelivered = contract.PayloadFailed
	}
	for i, payload := range receipt.PayloadReceipts {
		if result.Response == nil && payload.Placed() {
			receipt.PayloadReceipts[i].Status = undelivered
		}
	}
	if memo != nil && receipt.Status != contract.StatusFailed {
		memo.Receipt, result.Memo = *receipt, memo
	}
	return result, nil
}

// Collect calls the client and places the payloads that it returns into
// delivery, whose measure overrules the manifest's max_bytes. Besides
// receipt_only, it uses only the placements that the host offers now.
//
// The receipt is true once the host has written the delivery to the harness.
// Errors are as for [Router.Invoke].
func (r *Router) Collect(ctx context.Context, request *contract.CallbackRequest, delivery *Delivery, offered ...contract.Placement) (*Result, error) {
	envelope := &contract.DispatchEnvelope{SchemaVersion: request.SchemaVersion, Request: *request}
	result, err := r.begin(envelope)
	if err != nil {
		return nil, err
	}
	receipt := &result.Receipt
	manifest := r.admit(request, receipt)
	if manifest != nil {
		r.call(ctx, envelope, result)
	}
	if result.Response == nil {
		return result, nil
	}
	payloads := r.payloadsOf(result.Response, request.Event, offered)
	if receipt.Status == contract.StatusFailed {
		receipt.PayloadReceipts = unplaced(payloads)
		fitVersion(receipt)
		return result, nil
	}
	placeAll(payloads, receipt, delivery.placer(manifest, offered, request.Event))
	receipt.Status = provenStatus(receipt)
	return result, nil
}

// provenStatus replaces a client's word with what the harness is given, where
// the two disagree.
func provenStatus(receipt *contract.LifecycleReceipt) contract.Status {
	var given, heldBack bool
	for _, payload := range receipt.PayloadReceipts {
		given = given || payload.Placed() && payload.Placement != contract.PlacementReceiptOnly
		heldBack = heldBack || !payload.Placed()
	}
	switch said := receipt.Status; {
	case said == contract.StatusFailed, said == contract.StatusDegraded:
		return said
	case given:
		return contract.StatusDelivered
	case said != contract.StatusDelivered:
		return said
	case heldBack:
		return contract.StatusSkipped
	default:
		return contract.StatusObserved
	}
}

func (r *Router) begin(envelope *contract.DispatchEnvelope) (*Result, error) {
	if err := contract.Validate(envelope); err != nil {
		return nil, err
	}
	if envelope.Request.Event == contract.EventReceiptEmitted {
		return nil, errors.New("receipt.emitted is a notification and never gets a receipt")
	}
	if r.ClientID == "" || r.Call == nil {
		return nil, errors.New("router: ClientID and Call are required")
	}
	return &Result{Receipt: r.NewReceipt(&envelope.Request)}, nil
}

// NewReceipt returns an observed receipt for a request, for a host that must
// record an event without routing it.
func (r *Router) NewReceipt(request *contract.CallbackRequest) contract.LifecycleReceipt {
	now, newID := r.Now, r.NewID
	if now == nil {
		now = time.Now
	}
	if newID == nil {
		newID = func() string { return "rcp_" + strings.ToLower(rand.Text()[:20]) }
	}
	receipt := contract.LifecycleReceipt{
		SchemaVersion:    contract.SchemaVersion,
		ReceiptID:        newID(),
		ClientID:         r.ClientID,
		AdapterID:        request.AdapterID,
		InvocationID:     request.InvocationID,
		Event:            request.Event,
		EventID:          request.EventID,
		IntegrationMode:  request.IntegrationMode,
		Status:           contract.StatusObserved,
		AtEpochS:         uint64(max(0, now().Unix())),
		HarnessSessionID: request.HarnessSessionID,
		HarnessRunID:     request.HarnessRunID,
		HarnessTaskID:    request.HarnessTaskID,
	}
	if request.IdempotencyKey != "" {
		receipt.IdempotencyKey = new(request.IdempotencyKey)
	}
	fitVersion(&receipt)
	return receipt
}

// fitVersion gives a receipt the earliest version that has its words, so that
// an earlier release can read as much of a ledger as possible.
func fitVersion(receipt *contract.LifecycleReceipt) {
	for _, version := range contract.WireV02.Values() {
		receipt.SchemaVersion = string(version)
		unknown := func(p contract.PayloadReceipt) bool { return !slices.Contains(version.Placements(), p.Placement) }
		if slices.Contains(version.Events(), receipt.Event) && !slices.ContainsFunc(receipt.PayloadReceipts, unknown) {
			return
		}
	}
}

// admit returns the request's manifest, or nil if the call must stop.
func (r *Router) admit(request *contract.CallbackRequest, receipt *contract.LifecycleReceipt) *contract.AdapterManifest {
	manifest := r.Manifest
	if manifest == nil {
		adapter, _ := contract.Wire(request.SchemaVersion).Adapter(request.AdapterID)
		manifest = &adapter.Manifest
	}
	switch {
	case manifest.AdapterID != request.AdapterID:
		receipt.Fail(contract.FailureAdapterUnavailable, fmt.Sprintf("there is no adapter %q", request.AdapterID))
	case !manifest.Accepts(request.AdapterVersion):
		receipt.Fail(contract.FailureAdapterUnavailable, fmt.Sprintf(
			"adapter %s is at version %s, not %q; name that version or an earlier one", manifest.AdapterID, manifest.AdapterVersion, request.AdapterVersion))
	default:
		r.negotiate(manifest, receipt)
	}
	if receipt.Status == contract.StatusFailed {
		return nil
	}
	return manifest
}

// call merges the client's answer into the result. The worse status stands.
func (r *Router) call(ctx context.Context, envelope *contract.DispatchEnvelope, result *Result) {
	receipt := &result.Receipt
	response, err := r.Call(ctx, envelope)
	if err != nil {
		receipt.Fail(Classify(err), err.Error())
		return
	}
	if response == nil {
		response = contract.NewResponse()
	}
	if err := contract.Validate(response); err != nil {
		receipt.Fail(contract.FailureInvalidRequest, "the client's response is invalid: "+err.Error())
		return
	}
	if versions := contract.WireV02.Values(); slices.Index(versions, contract.Wire(response.SchemaVersion)) > slices.Index(versions, contract.Wire(envelope.SchemaVersion)) {
		receipt.Fail(contract.FailureInvalidRequest, fmt.Sprintf(
			`the client answered a %s request in %s; set "wire" in its profile to that version`, envelope.SchemaVersion, response.SchemaVersion))
		return
	}
	result.Response = response
	receipt.Warnings = append(receipt.Warnings, response.Warnings...)
	switch {
	case response.Status == contract.StatusFailed:
		receipt.Fail(response.FailureClass, "the client reported "+string(response.FailureClass))
		if response.RetryClass != "" {
			receipt.RetryClass = new(response.RetryClass)
		}
	case receipt.Status != contract.StatusDegraded:
		receipt.Status = response.Status
	}
}
