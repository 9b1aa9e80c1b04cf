package router

import (
	"context"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/internal/wire"
)

// A Memo is what a host keeps of a call made under an idempotency key.
type Memo struct {
	// Key is a digest of the client, the adapter and the idempotency key.
	Key string
	// Content is a digest of the envelope, less its invocation_id.
	Content string
	Receipt contract.LifecycleReceipt
}

// recall settles the result from an earlier call under the same key, if there
// was one, and otherwise returns the memo that this call would leave.
func (r *Router) recall(ctx context.Context, envelope *contract.DispatchEnvelope, result *Result) (memo *Memo, settled bool) {
	request := &envelope.Request
	if request.IdempotencyKey == "" || r.Recall == nil {
		return nil, false
	}
	memo = &Memo{
		Key:     contract.Digest(fmt.Sprintf("%q %q %q", r.ClientID, request.AdapterID, request.IdempotencyKey)),
		Content: contentDigest(*envelope),
	}
	earlier, err := r.Recall(ctx, memo.Key)
	switch {
	case err != nil:
		result.Receipt.Fail(Classify(err), "cannot look up the idempotency key: "+err.Error())
	case earlier == nil:
		return memo, false
	case earlier.Content == memo.Content:
		result.Receipt, result.Replayed = earlier.Receipt, true
	default:
		result.Receipt.Fail(contract.FailureStateConflict, fmt.Sprintf(
			"idempotency key %q was used with other content, by receipt %s; use a new key", request.IdempotencyKey, earlier.Receipt.ReceiptID))
	}
	return nil, true
}

func contentDigest(envelope contract.DispatchEnvelope) string {
	// A retry is a new invocation of the same content.
	envelope.Request.InvocationID = ""
	envelope.Payloads = slices.Clone(envelope.Payloads)
	for i, payload := range envelope.Payloads {
		if payload.Body != nil {
			envelope.Payloads[i].Body = new(contract.Digest(*payload.Body))
		}
	}
	data, _ := wire.Marshal(envelope) // it has been validated
	return contract.Digest(string(data))
}
