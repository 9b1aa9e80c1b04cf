package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Payload is one payload as the model would be given it.
type Payload struct {
	ID      string  `json:"payload_id"`
	Kind    string  `json:"payload_kind"`
	Body    *string `json:"body,omitempty"`
	BodyRef string  `json:"body_ref,omitempty"`
}

// givenBy finds, in a hook's answer, each payload that a receipt says went to
// the model.
func givenBy(entry *ledger.Entry, answer []byte) ([]Payload, error) {
	injected, given := injectedIn(answer, entry.RenderedDigest), []Payload{}
	for _, sent := range entry.Receipt.PayloadReceipts {
		if !placed(sent) || !forModel(sent) {
			continue
		}
		// Ids need not differ between the events that share an answer.
		i := slices.IndexFunc(injected, func(p Payload) bool {
			return p.ID == sent.PayloadID && p.Body != nil && contract.Digest(*p.Body) == sent.ContentDigest
		})
		if i < 0 {
			i = slices.IndexFunc(injected, func(p Payload) bool { return p.ID == sent.PayloadID })
		}
		if i < 0 {
			return nil, fmt.Errorf("payload %q has a receipt, but is not in the hook's answer", sent.PayloadID)
		}
		given = append(given, injected[i])
	}
	return given, nil
}

// injectedIn picks the injected text out of any harness's answer by its digest.
func injectedIn(answer []byte, digest string) []Payload {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		var wrapper struct {
			Payloads []Payload `json:"payloads"`
		}
		if text, ok := token.(string); ok && contract.Digest(text) == digest && json.Unmarshal([]byte(text), &wrapper) == nil {
			return wrapper.Payloads
		}
	}
	return nil
}

func placed(p contract.PayloadReceipt) bool {
	return p.Status == contract.PayloadDelivered || p.Status == contract.PayloadDegraded
}

func forModel(p contract.PayloadReceipt) bool {
	return p.Placement == contract.PlacementDeveloperEquivalentFrame || p.Placement == contract.PlacementPrePromptFrame
}
