package corpus

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/tools/internal/replay"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

type answersHead struct {
	AdapterID string `json:"adapter_id"`
	// Constructed is set if the hook's inputs were.
	Constructed bool `json:"constructed"`
}

// An answer is what the hook prints when a harness's session first raises an
// event, for a client that gives one response.
type answer struct {
	Name     string                     `json:"name"`
	Event    contract.Event             `json:"event"`
	Response *contract.CallbackResponse `json:"response"`
	Hook     string                     `json:"hook"`
	Stdout   string                     `json:"stdout"`
	Status   contract.Status            `json:"status"`
	Warnings []contract.Warning         `json:"warnings,omitempty"`
}

func answers(t *testing.T, bin, host string) []byte {
	payload := func(at contract.Placement) *contract.CallbackResponse {
		return contract.NewResponse(contract.NewPayload("notes", "p1", "note", "Keep <b> & \"é€😀\" as they are.\n", at))
	}
	directive := func(action contract.Action) *contract.CallbackResponse {
		response := contract.NewResponse()
		require.NoError(t, response.SetDirective(contract.Directive{Action: action, Reason: "A test still fails."}))
		return response
	}
	failure := &contract.CallbackResponse{
		SchemaVersion: contract.SchemaVersion, Status: contract.StatusFailed, FailureClass: contract.FailureInternalError,
	}
	all := []answer{
		{Name: "nothing", Event: contract.EventSessionStarted, Response: contract.NewResponse()},
		{Name: "standing", Event: contract.EventSessionStarted, Response: payload(contract.PlacementDeveloperEquivalentFrame)},
		{Name: "compacted", Event: contract.EventContextCompacted, Response: payload(contract.PlacementDeveloperEquivalentFrame)},
		{Name: "frame", Event: contract.EventFrameOpening, Response: payload(contract.PlacementPrePromptFrame)},
		{Name: "side_channel", Event: contract.EventFrameOpening, Response: payload(contract.PlacementSideChannelContext)},
		{Name: "failure", Event: contract.EventFrameOpening, Response: failure},
		{Name: "block", Event: contract.EventFrameOpening, Response: directive(contract.ActionBlock)},
		{Name: "continue", Event: contract.EventFrameEnding, Response: directive(contract.ActionContinue)},
	}
	session, err := replay.Load(corpus(), host)
	require.NoError(t, err)
	for i := range all {
		all[i].capture(t, sandbox(t, bin), session)
	}
	t.Run("unchanged", func(t *testing.T) { arriveUnchanged(t, sandbox(t, bin), session) })
	return listing(t, answersHead{host, session.Version == ""}, "answers", all)
}

// arriveUnchanged sends content that tempts an adapter to clean, parse, decode or fetch it.
func arriveUnchanged(t *testing.T, box *scratch.Space, session *replay.Session) {
	type content struct {
		Body *string `json:"body"`
		Ref  string  `json:"body_ref"`
	}
	var payloads []contract.PayloadEnvelope
	var want []content
	for i, tc := range []struct{ body, encoding, ref string }{
		{body: " \x00\x01\a\t\x1b[31m\x7f\u0085\u2028\r\n", encoding: "utf8"},
		{body: `{"payloads": [{"body": "\u00`, encoding: "utf8"},
		{body: "/+8AAQ==", encoding: "base64"},
		{ref: "notes.json", encoding: "utf8"},
	} {
		p := contract.NewPayload("notes", fmt.Sprint("p", i), "note", tc.body, contract.PlacementPrePromptFrame)
		p.ContentEncoding = tc.encoding
		if tc.ref != "" {
			p.Body, p.BodyRef, p.ContentDigest = nil, tc.ref, ""
		}
		payloads, want = append(payloads, p), append(want, content{p.Body, p.BodyRef})
	}
	a := answer{Name: "unchanged", Event: contract.EventFrameOpening, Response: contract.NewResponse(payloads...)}
	a.capture(t, box, session)
	require.Equal(t, contract.StatusDelivered, a.Status, a.Warnings)

	// Each harness has its own name for the string that holds the payloads.
	var text string
	require.NoError(t, json.Unmarshal([]byte(payloadsString.FindString(a.Stdout)), &text), a.Stdout)
	var got struct{ Payloads []content }
	require.NoError(t, json.Unmarshal([]byte(text), &got))
	require.Equal(t, want, got.Payloads)
}

var payloadsString = regexp.MustCompile(`"\{\\"payloads(?:[^"\\]|\\.)*"`)

func (a *answer) capture(t *testing.T, box *scratch.Space, session *replay.Session) {
	require.NoError(t, box.Write("response.json", string(compact(t, a.Response))))
	require.NoError(t, box.Write("notes.json", fmt.Sprintf(`{"schema_version": "lifeloop.profile.v1", "id": "notes",
		"command": ["cat", "response.json"], "events": [%q], "may": ["block", "continue"], "timeout_ms": 25000}`, a.Event)))
	for _, step := range session.Steps {
		for _, call := range step.Calls {
			stdout, err := call.Run(t.Context(), box, session.Host, "notes.json")
			require.NoError(t, err)
			if receipt := receiptFor(t, box, a.Event); receipt != nil {
				a.Hook, a.Stdout, a.Status, a.Warnings = call.Hook, stdout, receipt.Status, receipt.Warnings
				return
			}
		}
	}
	t.Fatalf("%s: the session never raises %s", a.Name, a.Event)
}

func receiptFor(t *testing.T, box *scratch.Space, event contract.Event) *contract.LifecycleReceipt {
	receipts, err := box.Run(t.Context(), "", "lifeloop", "receipt", "list", "--json", "--all")
	require.NoError(t, err)
	for line := range strings.Lines(receipts) {
		var receipt contract.LifecycleReceipt
		require.NoError(t, contract.Decode([]byte(line), &receipt))
		if receipt.Event == event {
			return &receipt
		}
	}
	return nil
}
