package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract/internal/wire"
)

// MaxTextBytes is the size at which [Facts.Prompt], [Facts.Reply] and
// [Facts.Message] are cut.
const MaxTextBytes = 32 << 10

// Facts are the documented keys of a request's metadata. A key is left out
// where it does not apply or the harness does not tell.
type Facts struct {
	// ProjectDir is the project root, where the client runs.
	ProjectDir string `json:"project_dir,omitempty"`
	// RepoDir is the main checkout, when the project is a linked worktree.
	RepoDir string `json:"repo_dir,omitempty"`
	// Cwd is the folder that the agent has moved to.
	Cwd string `json:"cwd,omitempty"`
	// TranscriptPath is the harness's own log of the session.
	TranscriptPath string `json:"transcript_path,omitempty"`

	// Source is set on session.starting and session.started.
	Source Source `json:"source,omitempty"`

	// Prompt and PromptOrigin are set on frame.opening and frame.opened.
	Prompt          string       `json:"prompt,omitempty"`
	PromptTruncated bool         `json:"prompt_truncated,omitempty"`
	PromptOrigin    PromptOrigin `json:"prompt_origin,omitempty"`

	// Reply and Outcome are set on frame.ending and frame.ended.
	Reply          string  `json:"reply,omitempty"`
	ReplyTruncated bool    `json:"reply_truncated,omitempty"`
	Outcome        Outcome `json:"outcome,omitempty"`

	// Pressure is set whenever a current figure is known.
	Pressure *PressureObservation `json:"pressure,omitempty"`

	// BudgetBytes is the [RenderedSize] of a body that fits here, as one
	// payload whose id and kind take up to 128 bytes together. It is 0 where
	// nothing can be injected.
	BudgetBytes uint64 `json:"budget_bytes"`

	// Receipt is set on receipt.emitted.
	Receipt *LifecycleReceipt `json:"receipt,omitempty"`
	// Degradation is set on capability.degraded.
	Degradation *CapabilityDegradation `json:"degradation,omitempty"`

	// ContinuesLeft is set on frame.ending, for a profile with max_continues.
	ContinuesLeft *uint64 `json:"continues_left,omitempty"`

	// [WireV04] added the rest. Tool is set on tool.calling and tool.called, and on
	// attention.needed where a call waits for permission.
	Tool *Tool `json:"tool,omitempty"`
	// Reason is set on attention.needed, and Message if the harness has words for it.
	// On context.compacted, Message is the harness's summary of the conversation.
	Reason  AttentionReason `json:"reason,omitempty"`
	Message string          `json:"message,omitempty"`
	// Trigger is set on context.compacting.
	Trigger Trigger `json:"trigger,omitempty"`
}

// Fits reports whether one payload with this body is within the budget.
func (f Facts) Fits(body string) bool {
	return f.BudgetBytes > 0 && uint64(RenderedSize(body)) <= f.BudgetBytes
}

// Facts returns the documented keys of the request's metadata, and ignores
// any others.
func (r *CallbackRequest) Facts() (Facts, error) {
	var facts Facts
	if len(r.Metadata) == 0 {
		return facts, nil
	}
	version := r.wire()
	err := json.Unmarshal(r.Metadata, &facts)
	if err != nil && version != newestWire() {
		facts = Facts{}
		err = json.Unmarshal(withoutLaterKeys(r.Metadata, version), &facts)
	}
	if err != nil {
		return Facts{}, fmt.Errorf("request metadata: %w", err)
	}
	version.clearLater(&facts)
	return facts, nil
}

// withoutLaterKeys drops the keys that a sender in an earlier version may have
// used for its own ends.
func withoutLaterKeys(metadata json.RawMessage, version Wire) json.RawMessage {
	var keys map[string]json.RawMessage
	if json.Unmarshal(metadata, &keys) != nil {
		return metadata
	}
	maps.DeleteFunc(keys, func(key string, value json.RawMessage) bool {
		key = strings.ToLower(key) // as encoding/json matches it
		if key == "continues_left" {
			return version.rank() <= 0 && json.Unmarshal(value, new(uint64)) != nil
		}
		return version.lacks(reflect.TypeFor[Facts](), key)
	})
	kept, _ := wire.Marshal(keys) // it was decoded from JSON
	return kept
}

// SetFacts replaces the request's metadata, with the keys that its version has.
func (r *CallbackRequest) SetFacts(facts Facts) (err error) {
	r.wire().clearLater(&facts)
	r.Metadata, err = wire.Marshal(facts)
	return err
}

func (r *CallbackRequest) wire() Wire { return Wire(r.SchemaVersion) }

// A Directive asks the harness to act on a turn or a tool call. It needs the
// profile's permission and the harness's support.
type Directive struct {
	Action Action `json:"action"`
	// Reason is given to the model on continue and deny, and to the user on block
	// and ask. It is optional for allow and rewrite.
	Reason string `json:"reason,omitempty"`

	// Command is a shell call's new command, and Input any call's whole new input,
	// in the harness's own form. A rewrite has one of them. With allow or ask, one
	// makes it a rewrite too. [WireV04] added them.
	Command string           `json:"command,omitempty"`
	Input   *json.RawMessage `json:"input,omitempty"`
}

func (d *Directive) check(v validator) {
	v.closed(d)
	member(v, "action", d.Action)
	if d.Action != ActionAllow && d.Action != ActionRewrite {
		v.id("reason", d.Reason)
	}
	rewrites := d.Command != "" || d.Input != nil
	switch {
	case d.Command != "" && d.Input != nil, d.Action == ActionRewrite && !rewrites:
		v.fail("command", "give exactly one of command and input")
	case rewrites && d.Action != ActionRewrite && d.Action != ActionAllow && d.Action != ActionAsk:
		v.fail("action", "%s takes no command and no input", d.Action)
	case d.Input != nil && len(*d.Input) == 0:
		v.fail("input", "give the call's whole new input")
	case d.Input != nil:
		v.object("input", *d.Input)
	}
}

// Directive returns the response's metadata.directive, or nil if it has none.
func (r *CallbackResponse) Directive() (*Directive, error) {
	keys, err := r.metadataKeys()
	raw := keys["directive"]
	if err != nil || raw == nil || string(raw) == "null" {
		return nil, err
	}
	var directive Directive
	version := Wire(r.SchemaVersion)
	if version.rank() < 0 {
		version = WireV02
	}
	if err = decode(raw, &directive, version); err == nil {
		err = validate(&directive, version)
	}
	if errors.Is(err, ErrUnreadable) {
		// The response was readable, so this is the fault of one field.
		err = &ValidationError{Path: rootOf(&directive), Reason: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	return &directive, nil
}

// SetDirective sets the response's metadata.directive, and keeps other keys. It
// raises the response to the earliest version that has the directive.
func (r *CallbackResponse) SetDirective(directive Directive) error {
	if err := Validate(&directive); err != nil {
		return err
	}
	keys, err := r.metadataKeys()
	if err != nil {
		return err
	}
	earliest := additions[slices.IndexFunc(additions, func(added addition) bool { return validate(&directive, added.wire) == nil })].wire
	r.SchemaVersion = raised(r.SchemaVersion, earliest)
	if keys["directive"], err = wire.Marshal(directive); err != nil {
		return err
	}
	r.Metadata, err = wire.Marshal(keys)
	return err
}

func (r *CallbackResponse) metadataKeys() (map[string]json.RawMessage, error) {
	keys := map[string]json.RawMessage{}
	if len(r.Metadata) == 0 || string(r.Metadata) == "null" {
		return keys, nil
	}
	if json.Unmarshal(r.Metadata, &keys) != nil {
		return nil, &ValidationError{Path: wire.Join(rootOf(r), "metadata"), Reason: "expected an object"}
	}
	return keys, nil
}
