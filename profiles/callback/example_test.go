package callback_test

import (
	"log"
	"os"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

const input = `{"schema_version": "lifeloop.v0.2", "request": {
	"schema_version": "lifeloop.v0.2", "event": "session.started", "event_id": "e1",
	"adapter_id": "claude", "adapter_version": "0.1.0",
	"integration_mode": "native_hook", "invocation_id": "i1",
	"metadata": {"budget_bytes": 9800}}}`

// A whole client. A real one passes os.Stdin.
func ExampleServe() {
	err := callback.Serve(strings.NewReader(input), os.Stdout, func(envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
		if envelope.Request.Event != contract.EventSessionStarted {
			return nil, nil
		}
		return contract.NewResponse(contract.NewPayload("hello", "h1", "greeting", "Hello.", contract.PlacementDeveloperEquivalentFrame)), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: {"schema_version":"lifeloop.v0.2","status":"delivered","client_payloads":[{"schema_version":"lifeloop.v0.2","payload_id":"h1","client_id":"hello","payload_kind":"greeting","format":"client-defined","content_encoding":"utf8","body":"Hello.","byte_size":6,"content_digest":"sha256:2d8bd7d9bb5f85ba643f0110d50cb506a1fe439e769a22503193ea6046bb87f7","acceptable_placements":[{"placement":"developer_equivalent_frame","requirement":"preferred"}]}]}
}
