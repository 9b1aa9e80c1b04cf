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
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// SchemaVersion is the schema_version of a profile.
const SchemaVersion = "lifeloop.profile.v1"

const (
	defaultTimeoutMS = 5000
	// An observer holds nobody up.
	observerTimeoutMS = 60_000
	mostContinues     = 100
	maxTimeoutMS      = 600_000
)

// A Protocol is how a client answers. The first two kinds read a dispatch envelope.
type Protocol string

// The protocols.
const (
	ProtocolCallback Protocol = "callback" // stdout is a callback response
	ProtocolText     Protocol = "text"     // stdout is the payload's body
	ProtocolClaude   Protocol = "claude"   // the hooks in [Profile.Hooks], which only the lifeloop command runs
)

// Values lists every Protocol.
func (Protocol) Values() []Protocol {
	return []Protocol{ProtocolCallback, ProtocolText, ProtocolClaude}
}

// An OnFailure is what becomes of a tool call when its guard fails.
type OnFailure string

// The choices for a guard that crashes, is late or gives a bad answer.
const (
	OnFailureAllow OnFailure = "allow" // the call goes on as if there were no guard
	OnFailureDeny  OnFailure = "deny"
)

// Values lists every OnFailure.
func (OnFailure) Values() []OnFailure { return []OnFailure{OnFailureAllow, OnFailureDeny} }

// A Render is the form in which the model is given payloads.
type Render string

// The forms.
const (
	RenderPayloads Render = "payloads" // one JSON string that holds them all
	RenderPlain    Render = "plain"    // the bodies as they are
)

// Values lists every Render.
func (Render) Values() []Render { return []Render{RenderPayloads, RenderPlain} }

// A Profile is one client's attachment.
type Profile struct {
	SchemaVersion string `json:"schema_version"`
	// ID is the client_id on receipts: up to 64 letters, digits, dots, hyphens
	// and underscores, starting with a letter or a digit.
	ID string `json:"id"`
	// Command is an argument list, run with no shell in the project root. A
	// relative program path resolves from the profile's folder, and a bare name
	// from PATH. In any argument, {profile_dir} stands for the profile's folder.
	Command []string `json:"command"`
	// File, in place of Command, names a file whose text is the payload. A
	// relative path starts from the project root, and may use {profile_dir}.
	File string `json:"file,omitempty"`
	// Hooks, for [ProtocolClaude], names a Claude Code plugin's hooks file or a
	// settings file, from the profile's folder. It takes the place of Command and
	// Events, and implies lifeloop.v0.4 and plain rendering.
	Hooks string `json:"hooks,omitempty"`
	// Wire is the version that the client speaks, and lifeloop.v0.2 if empty.
	Wire contract.Wire `json:"wire,omitempty"`
	// Protocol is callback if empty.
	Protocol Protocol `json:"protocol,omitempty"`
	// Events are the events that the client is called for. With File, [Parse] takes
	// session.started and context.compacted as the default.
	Events []contract.Event `json:"events"`
	// TimeoutMS bounds all of the client's calls within one hook call. The
	// default is 5000. For an observer it bounds each call, and is 60000.
	TimeoutMS uint64 `json:"timeout_ms,omitempty"`
	// Requires is negotiated against the harness's manifest.
	Requires []router.Need `json:"requires,omitempty"`
	// PressurePct and PressureTokens raise context.pressure_observed when
	// either is reached, once until the context has shrunk. The default is 80
	// percent, or less where the harness compacts earlier.
	PressurePct    uint64 `json:"pressure_pct,omitempty"`
	PressureTokens uint64 `json:"pressure_tokens,omitempty"`
	// ReceiptKinds, if set, keeps receipt.emitted to the receipts that carry a
	// payload of one of these kinds, which spares other hook calls a second
	// start of the client.
	ReceiptKinds []string `json:"receipt_kinds,omitempty"`
	// May lists the directives that the client may give.
	May []contract.Action `json:"may,omitempty"`
	// Tools, if set, keeps the tool events to calls of these kinds.
	Tools []contract.ToolKind `json:"tools,omitempty"`
	// OnFailure is allow if empty.
	OnFailure OnFailure `json:"on_failure,omitempty"`
	// MaxContinues, if set, is how often this client may continue one user turn,
	// up to 100. Otherwise it is once, and only if no other hook has done so.
	MaxContinues uint64 `json:"max_continues,omitempty"`
	// Wait is false for an observer, which is called after the hook has returned.
	// It can deliver and direct nothing.
	Wait *bool `json:"wait,omitempty"`
	// Render is payloads if empty.
	Render Render `json:"render,omitempty"`

	// HookCommand maps a harness to a command template that is installed in
	// place of Lifeloop's own. In it, {hook} stands for a name from HookNames.
	HookCommand map[string]string `json:"hook_command,omitempty"`
	// HookNames maps each native hook to install under HookCommand to its name.
	HookNames map[string]string `json:"hook_names,omitempty"`
	// Replaces lists command templates whose entries this profile takes over.
	Replaces []string `json:"replaces,omitempty"`

	// Schema is for editors, and Description for people. A plugin's manifest starts with the latter.
	Schema      string `json:"$schema,omitempty"`
	Description string `json:"description,omitempty"`
	// MinLifeloop is the earliest version of Lifeloop that may run the profile,
	// such as 0.3.0. [LoadAs] enforces it.
	MinLifeloop string `json:"min_lifeloop,omitempty"`

	// Path is the absolute path that [Load] read, or "" if no file was read.
	Path string `json:"-"`
}

// Subscribes reports whether the client is called for an event.
func (p *Profile) Subscribes(event contract.Event) bool {
	return slices.Contains(p.Events, event)
}

// WantsTool reports whether the client is called for tools of a kind.
func (p *Profile) WantsTool(kind contract.ToolKind) bool {
	return len(p.Tools) == 0 || slices.Contains(p.Tools, kind)
}

// Speaks returns Wire, or its default.
func (p *Profile) Speaks() contract.Wire {
	if p.Protocol == ProtocolClaude {
		return contract.WireV04
	}
	return cmp.Or(p.Wire, contract.WireV02)
}

// Observes reports whether Wait is false.
func (p *Profile) Observes() bool { return p.Wait != nil && !*p.Wait }

// Timeout returns TimeoutMS, or its default.
func (p *Profile) Timeout() time.Duration {
	if p.TimeoutMS == 0 && p.Observes() {
		return observerTimeoutMS * time.Millisecond
	}
	return time.Duration(cmp.Or(p.TimeoutMS, defaultTimeoutMS)) * time.Millisecond
}

// Expand returns an argument of Command, or File, with the profile's folder in
// place of {profile_dir}.
func (p *Profile) Expand(arg string) string {
	return strings.ReplaceAll(arg, "{profile_dir}", filepath.Dir(p.Path))
}

// Pin returns a digest of Command, May and each other field that widens what the
// client can do. It goes into the hook's command line where a harness trusts
// each hook, so that changing one needs new trust. It does not cover the files
// that Command names.
func (p *Profile) Pin() string {
	may := append([]contract.Action{}, p.May...)
	slices.Sort(may)
	// The later fields are left out when unset, so that earlier pins still hold.
	data, _ := json.Marshal(struct { // strings always encode
		Command      []string            `json:"command"`
		May          []contract.Action   `json:"may"`
		File         string              `json:"file,omitempty"`
		Wire         contract.Wire       `json:"wire,omitempty"`
		Tools        []contract.ToolKind `json:"tools,omitempty"`
		OnFailure    OnFailure           `json:"on_failure,omitempty"`
		MaxContinues uint64              `json:"max_continues,omitempty"`
		Render       Render              `json:"render,omitempty"`
		Observes     bool                `json:"observes,omitempty"`
	}{
		p.Command, slices.Compact(may), p.File, unless(p.Wire, contract.WireV02), slices.Sorted(slices.Values(p.Tools)),
		unless(p.OnFailure, OnFailureAllow), p.MaxContinues, unless(p.Render, RenderPayloads), p.Observes(),
	})
	return contract.Digest(string(data))[len("sha256:"):][:32]
}

// unless returns a field's value, or nothing if that only spells out its default.
func unless[T ~string](value, byDefault T) T {
	if value == byDefault {
		return ""
	}
	return value
}
