package contract

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// An AdapterManifest says what Lifeloop can do on one harness. An optional
// claim that is absent has not been evaluated.
//
// SessionRename is whether a client can set a session's title. ApprovalSurface
// is native if a client can allow or deny at a permission prompt, and partial if
// it only hears of one or asks for one. FailureModes lists what the harness's
// own limits can cause, and leaves out what any call can meet, such as a timeout.
type AdapterManifest struct {
	ContractVersion   string                               `json:"contract_version"`
	AdapterID         string                               `json:"adapter_id"`
	AdapterVersion    string                               `json:"adapter_version"` // of the manifest, not the harness
	DisplayName       string                               `json:"display_name"`
	Role              AdapterRole                          `json:"role"`
	IntegrationModes  []IntegrationMode                    `json:"integration_modes"` // the first is the default
	LifecycleEvents   map[Event]EventClaim                 `json:"lifecycle_events"`
	Placement         map[ManifestPlacement]PlacementClaim `json:"placement"`
	ContextPressure   PressureClaim                        `json:"context_pressure"`
	Receipts          ReceiptsClaim                        `json:"receipts"`
	SessionIdentity   *IdentityClaim                       `json:"session_identity,omitempty"`
	SessionRename     *Claim                               `json:"session_rename,omitempty"`
	ApprovalSurface   *Claim                               `json:"approval_surface,omitempty"`
	Renewal           *RenewalClaim                        `json:"renewal,omitempty"`
	FailureModes      []FailureClass                       `json:"failure_modes,omitempty"`
	TelemetrySources  []TelemetrySource                    `json:"telemetry_sources,omitempty"`
	KnownDegradations []CapabilityDegradation              `json:"known_degradations,omitempty"`
	// Directives was added by [WireV04].
	Directives map[Action]Claim `json:"directives,omitempty"`
}

// A Claim is the support for one capability.
type Claim struct {
	Support Support `json:"support"`
}

// An EventClaim is the support for one event, in the modes listed or, with
// none listed, in all of the manifest's.
type EventClaim struct {
	Support Support           `json:"support"`
	Modes   []IntegrationMode `json:"modes,omitempty"`
}

// A PlacementClaim is the support for one placement, and its cap.
type PlacementClaim struct {
	Support  Support `json:"support"`
	MaxBytes *uint64 `json:"max_bytes,omitempty"`
}

// A PressureClaim is the support for observing context pressure.
type PressureClaim struct {
	Support  Support `json:"support"`
	Evidence string  `json:"evidence,omitempty" wire:"text"`
}

// A ReceiptsClaim says who makes receipts, and whether they are kept.
type ReceiptsClaim struct {
	Native              bool    `json:"native"`
	LifeloopSynthesized bool    `json:"lifeloop_synthesized"`
	ReceiptLedger       Support `json:"receipt_ledger"`
}

// An IdentityClaim is the support for each of a request's harness ids.
type IdentityClaim struct {
	HarnessSessionID Support `json:"harness_session_id"`
	HarnessRunID     Support `json:"harness_run_id"`
	HarnessTaskID    Support `json:"harness_task_id"`
}

// A RenewalClaim is the support for resetting a context and carrying work
// across the reset.
type RenewalClaim struct {
	Reset        ResetClaim        `json:"reset"`
	Continuation ContinuationClaim `json:"continuation"`
	Profiles     []string          `json:"profiles,omitempty"`
	Evidence     string            `json:"evidence,omitempty" wire:"text"`
}

// A ResetClaim is the support for each way to reset a context: by a prompt such
// as /clear with no terminal, by a wrapper around the harness, or by an operator
// who starts a new session.
type ResetClaim struct {
	Native          Support `json:"native"`
	WrapperMediated Support `json:"wrapper_mediated"`
	Manual          Support `json:"manual"`
}

// A ContinuationClaim is the support for noticing a reset, and for delivering
// a payload after one. Observation is partial where a client is only sure to
// see a new session, and not a start with the source "clear".
type ContinuationClaim struct {
	Observation     Support `json:"observation"`
	PayloadDelivery Support `json:"payload_delivery"`
}

// A TelemetrySource is one place that usage figures come from, such as
// "hook_input" or "transcript".
type TelemetrySource struct {
	Source  string  `json:"source"`
	Support Support `json:"support"`
}

func (m *AdapterManifest) check(v validator) {
	v = v.schema("contract_version", m.ContractVersion)
	v.closed(m)
	v.id("adapter_id", m.AdapterID)
	v.id("adapter_version", m.AdapterVersion)
	v.id("display_name", m.DisplayName)
	member(v, "role", m.Role)
	if len(m.IntegrationModes) == 0 {
		v.fail("integration_modes", "give at least one mode")
	}
	members(v, "integration_modes", m.IntegrationModes)
	if m.LifecycleEvents == nil {
		v.fail("lifecycle_events", "expected an object, even if empty")
	}
	if m.Placement == nil {
		v.fail("placement", "expected an object, even if empty")
	}
	for _, event := range slices.Sorted(maps.Keys(m.LifecycleEvents)) {
		member(v, "lifecycle_events", event)
		v := v.at("lifecycle_events").at(string(event))
		member(v, "support", m.LifecycleEvents[event].Support)
		members(v, "modes", m.LifecycleEvents[event].Modes)
	}
	for _, placement := range slices.Sorted(maps.Keys(m.Placement)) {
		member(v, "placement", placement)
		member(v.at("placement").at(string(placement)), "support", m.Placement[placement].Support)
	}
	for _, claim := range m.claims() {
		if claim.evaluated {
			member(v, claim.path, claim.support)
		}
	}
	for _, action := range slices.Sorted(maps.Keys(m.Directives)) {
		member(v, "directives", action)
		member(v.at("directives").at(string(action)), "support", m.Directives[action].Support)
	}
	members(v, "failure_modes", m.FailureModes)
	for i, source := range m.TelemetrySources {
		v := v.index("telemetry_sources", i)
		v.id("source", source.Source)
		member(v, "support", source.Support)
	}
	v.degradations("known_degradations", m.KnownDegradations)
}

// Capabilities returns [Wire.Capabilities] of lifeloop.v0.2.
func Capabilities() []string { return WireV02.Capabilities() }

const directivesPrefix = "directives."

// Capabilities lists every name that [AdapterManifest.Support] knows in the
// version: the events, then the other claims by their paths in a manifest.
func (w Wire) Capabilities() []string {
	var names []string
	for _, event := range w.Events() {
		names = append(names, string(event))
	}
	for _, claim := range new(AdapterManifest).claims() {
		names = append(names, claim.path)
	}
	if !w.lacks(reflect.TypeFor[AdapterManifest](), "directives") {
		for _, action := range w.Actions() {
			names = append(names, directivesPrefix+string(action))
		}
	}
	return names
}

// narrow takes out the claims that an earlier version has no words for.
func (m *AdapterManifest) narrow(version Wire) {
	m.ContractVersion = string(cmp.Or(version, WireV02))
	version.clearLater(m)
	events := version.Events()
	maps.DeleteFunc(m.LifecycleEvents, func(event Event, _ EventClaim) bool { return !slices.Contains(events, event) })
	if !slices.Contains(version.Placements(), PlacementToolResult) {
		m.Placement[ManifestToolResult] = PlacementClaim{Support: SupportUnavailable}
	}
}

// Support returns the manifest's claim for one of the [Capabilities] in an
// integration mode. What it does not claim is unavailable.
func (m *AdapterManifest) Support(capability string, mode IntegrationMode) Support {
	if claim, ok := m.LifecycleEvents[Event(capability)]; ok {
		if len(claim.Modes) == 0 || slices.Contains(claim.Modes, mode) {
			return claim.Support
		}
	}
	if action, ok := strings.CutPrefix(capability, directivesPrefix); ok {
		return cmp.Or(m.Directives[Action(action)].Support, SupportUnavailable)
	}
	for _, claim := range m.claims() {
		if claim.path == capability && claim.evaluated {
			return claim.support
		}
	}
	return SupportUnavailable
}

type namedClaim struct {
	path      string
	support   Support
	evaluated bool
}

func (m *AdapterManifest) claims() []namedClaim {
	when := func(claimed bool, support Support) Support {
		if claimed {
			return support
		}
		return SupportUnavailable
	}
	identity, renewal := orZero(m.SessionIdentity), orZero(m.Renewal)
	hasIdentity, hasRenewal := m.SessionIdentity != nil, m.Renewal != nil
	return []namedClaim{
		{"context_pressure", m.ContextPressure.Support, true},
		{"receipts.native", when(m.Receipts.Native, SupportNative), true},
		{"receipts.lifeloop_synthesized", when(m.Receipts.LifeloopSynthesized, SupportSynthesized), true},
		{"receipts.receipt_ledger", m.Receipts.ReceiptLedger, true},
		{"session_identity.harness_session_id", identity.HarnessSessionID, hasIdentity},
		{"session_identity.harness_run_id", identity.HarnessRunID, hasIdentity},
		{"session_identity.harness_task_id", identity.HarnessTaskID, hasIdentity},
		{"session_rename", orZero(m.SessionRename).Support, m.SessionRename != nil},
		{"approval_surface", orZero(m.ApprovalSurface).Support, m.ApprovalSurface != nil},
		{"renewal.reset.native", renewal.Reset.Native, hasRenewal},
		{"renewal.reset.wrapper_mediated", renewal.Reset.WrapperMediated, hasRenewal},
		{"renewal.reset.manual", renewal.Reset.Manual, hasRenewal},
		{"renewal.continuation.observation", renewal.Continuation.Observation, hasRenewal},
		{"renewal.continuation.payload_delivery", renewal.Continuation.PayloadDelivery, hasRenewal},
	}
}
