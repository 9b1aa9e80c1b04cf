// Package profiles reads profiles. A profile attaches one client to a harness:
// the command to run, the events to run it for, and what it may do.
//
// A profile is a JSON file that may hold comments and trailing commas:
//
//	{
//		"schema_version": "lifeloop.profile.v1",
//		"id": "notes",
//		"protocol": "text",
//		"command": ["cat", "NOTES.md"],
//		"events": ["session.started", "context.compacted"]
//	}
//
// Package callback runs the command, and package asset installs the hooks.
package profiles

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// SchemaVersion is the schema_version of a profile.
const SchemaVersion = "lifeloop.profile.v1"

const (
	defaultTimeoutMS = 5000
	maxTimeoutMS     = 600_000
)

// A Protocol is how a client answers. Either kind reads a dispatch envelope.
type Protocol string

// The protocols.
const (
	ProtocolCallback Protocol = "callback" // stdout is a callback response
	ProtocolText     Protocol = "text"     // stdout is the payload's body
)

// Values lists every Protocol.
func (Protocol) Values() []Protocol { return []Protocol{ProtocolCallback, ProtocolText} }

// A Profile is one client's attachment.
type Profile struct {
	SchemaVersion string `json:"schema_version"`
	// ID is the client_id on receipts: up to 64 letters, digits, dots, hyphens
	// and underscores, starting with a letter or a digit.
	ID string `json:"id"`
	// Command is an argument list, run with no shell in the project root. A
	// relative program path resolves from the profile's folder, and a bare name
	// from PATH.
	Command []string `json:"command"`
	// Protocol is callback if empty.
	Protocol Protocol `json:"protocol,omitempty"`
	// Events are the events that the client is called for.
	Events []contract.Event `json:"events"`
	// TimeoutMS bounds all of the client's calls within one hook call. The
	// default is 5000.
	TimeoutMS uint64 `json:"timeout_ms,omitempty"`
	// Requires is negotiated against the harness's manifest.
	Requires []router.Need `json:"requires,omitempty"`
	// PressurePct and PressureTokens raise context.pressure_observed when
	// either is reached, once until the next compaction. The default is 80
	// percent, or less where the harness compacts earlier.
	PressurePct    uint64 `json:"pressure_pct,omitempty"`
	PressureTokens uint64 `json:"pressure_tokens,omitempty"`
	// ReceiptKinds, if set, keeps receipt.emitted to the receipts that carry a
	// payload of one of these kinds, which spares other hook calls a second
	// start of the client.
	ReceiptKinds []string `json:"receipt_kinds,omitempty"`
	// May lists the directives that the client may give.
	May []contract.Action `json:"may,omitempty"`

	// HookCommand maps a harness to a command template that is installed in
	// place of Lifeloop's own. In it, {hook} stands for a name from HookNames.
	HookCommand map[string]string `json:"hook_command,omitempty"`
	// HookNames maps each native hook to install under HookCommand to its name.
	HookNames map[string]string `json:"hook_names,omitempty"`
	// Replaces lists command templates whose entries this profile takes over.
	Replaces []string `json:"replaces,omitempty"`

	// Path is the absolute path that [Load] read, or "" for a built-in profile.
	Path string `json:"-"`
}

// Subscribes reports whether the client is called for an event.
func (p *Profile) Subscribes(event contract.Event) bool {
	return slices.Contains(p.Events, event)
}

// Timeout returns TimeoutMS, or its default.
func (p *Profile) Timeout() time.Duration {
	return time.Duration(cmp.Or(p.TimeoutMS, defaultTimeoutMS)) * time.Millisecond
}

// Pin returns a digest of Command and May. It goes into the hook's command
// line where a harness trusts each hook, so that changing either needs new
// trust. It does not cover the files that Command names.
func (p *Profile) Pin() string {
	may := append([]contract.Action{}, p.May...)
	slices.Sort(may)
	data, _ := json.Marshal(struct { // strings always encode
		Command []string          `json:"command"`
		May     []contract.Action `json:"may"`
	}{p.Command, slices.Compact(may)})
	return contract.Digest(string(data))[len("sha256:"):][:32]
}
