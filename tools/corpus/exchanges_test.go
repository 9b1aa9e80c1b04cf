package corpus

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// The corpus's one moment, 2026-01-01 00:00 UTC.
const fixedEpoch = 1767225600

type exchangesHead struct {
	ClientID string          `json:"client_id"`
	Profile  json.RawMessage `json:"profile"`
}

// An exchange is one run of "event invoke". A client's exchanges share its store.
type exchange struct {
	Description string                    `json:"description"`
	Envelope    contract.DispatchEnvelope `json:"envelope"`
	Response    contract.CallbackResponse `json:"response"`
	Receipt     contract.LifecycleReceipt `json:"receipt"`
}

// A sending is one payload for a client, and a fragment of the right response.
type sending struct {
	description, host string
	event             contract.Event
	body, ref, want   string
}

func exchanges(t *testing.T, bin, client string) []byte {
	kind, at, sendings := "fixity.experience", contract.PlacementReceiptOnly, []sending{
		{"One inline correction is no signal yet.", "codex", contract.EventSessionStarted, "Use pnpm, not npm.", "", `"observed"`},
		{"A body_ref is noted, and not followed.", "codex", contract.EventSessionStarted, "", "plan.md", "body_ref_noted"},
		{"The correction comes again, reworded, on another harness.", "claude", contract.EventSessionStarted, "pnpm instead of npm", "", "fixity.context_signal"},
	}
	if client == "ccd" {
		kind, at, sendings = "instruction_frame", contract.PlacementDeveloperEquivalentFrame, []sending{
			{"An inline instruction_frame becomes a note.", "claude", contract.EventSessionStarting, "Next: the flag.", "", "audit_record"},
			{"A body_ref is noted, and not followed. The handoff holds both.", "codex", contract.EventSessionStarted, "", "plan.md", "Next: the flag."},
		}
	}
	const referenced = "Never opened."
	box := sandbox(t, bin)
	profile, err := box.Run(t.Context(), "", "lifeloop-"+client, "profile")
	require.NoError(t, err)
	require.NoError(t, box.Write("../profile.json", profile))
	require.NoError(t, box.Write("plan.md", referenced))
	var all []exchange
	for i, s := range sendings {
		payload := contract.NewPayload(client, fmt.Sprint("p", i+1), kind, s.body, at)
		if s.ref != "" {
			payload.Body, payload.BodyRef = nil, s.ref
			payload.ByteSize, payload.ContentDigest = uint64(len(referenced)), contract.Digest(referenced)
		}
		e := exchange{Description: s.description, Envelope: s.envelope(i+1, payload)}
		stdout, err := box.Run(t.Context(), string(compact(t, e.Envelope)),
			"lifeloop", "event", "invoke", "--profile", "../profile.json", "--with-response", "--timeout-ms", "60000")
		require.NoError(t, err)
		require.Contains(t, stdout, s.want)
		require.NotContains(t, stdout, referenced)
		require.NoError(t, json.Unmarshal([]byte(box.Neutral(stdout)), &e))
		require.NotEmpty(t, e.Receipt.PayloadReceipts)
		require.Equal(t, payload.ContentDigest, e.Receipt.PayloadReceipts[0].ContentDigest)
		e.settle(i + 1)
		require.NoError(t, contract.Validate(&e.Response))
		require.NoError(t, contract.Validate(&e.Receipt))
		all = append(all, e)
	}
	return listing(t, exchangesHead{client, json.RawMessage(profile)}, "exchanges", all)
}

func (s sending) envelope(n int, payload contract.PayloadEnvelope) contract.DispatchEnvelope {
	adapter, _ := contract.LookupAdapter(s.host)
	return contract.DispatchEnvelope{
		SchemaVersion: contract.SchemaVersion,
		Payloads:      []contract.PayloadEnvelope{payload},
		Request: contract.CallbackRequest{
			SchemaVersion: contract.SchemaVersion, Event: s.event, EventID: fmt.Sprint("e", n), InvocationID: fmt.Sprint("i", n),
			AdapterID: s.host, AdapterVersion: adapter.Manifest.AdapterVersion, IntegrationMode: contract.ModeNativeHook,
			HarnessSessionID: fmt.Sprint("s", n),
		},
	}
}

// settle replaces what differs from run to run: the receipt's id, times, and
// what is computed from times.
func (e *exchange) settle(n int) {
	e.Receipt.ReceiptID, e.Receipt.AtEpochS = fmt.Sprint("r", n), fixedEpoch
	clock := regexp.MustCompile(`\d{4}-\d\d-\d\d( \d\d:\d\d)?`)
	shortDigest := regexp.MustCompile(`[0-9a-f]{10}$`)
	var digests []string // old and new in turn, since a body can cite an earlier one's
	for i := range e.Response.ClientPayloads {
		payload := &e.Response.ClientPayloads[i]
		body := clock.ReplaceAllStringFunc(strings.NewReplacer(digests...).Replace(*payload.Body), func(now string) string {
			return "2026-01-01 00:00"[:len(now)]
		})
		payload.PayloadID = shortDigest.ReplaceAllString(payload.PayloadID, fmt.Sprintf("%010d", n))
		digests = append(digests, contract.Digest(*payload.Body), contract.Digest(body))
		payload.Body, payload.ByteSize, payload.ContentDigest = &body, uint64(len(body)), contract.Digest(body)
	}
}
