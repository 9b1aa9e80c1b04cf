package router

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/internal/wire"
)

const (
	renderedOpen  = `{"payloads":[`
	renderedClose = `]}`
	// nameAllowance is the room that a budget leaves for a payload's id and kind.
	nameAllowance = 128
	// largeBody is the size from which a body is measured before it is rendered,
	// since escapes can make it six times as long.
	largeBody = 256 << 10
)

// A Delivery gathers what one answer to a harness will carry. The events of
// one hook call share a Delivery, and so its limit.
type Delivery struct {
	// Limit is the most that the harness takes whole, and Unit names what it
	// counts, for messages. The default is bytes.
	Limit int
	Unit  string
	// NoteLimit, if set, is the most for side-channel context, in place of Limit.
	NoteLimit int
	// Measure counts text as the harness does, and never more than its bytes.
	// The count of a joined text must be the sum of its parts'. If it is nil,
	// bytes are counted.
	Measure func(text string) int
	// InContext, if set, reports whether the model still has this standing
	// context from an earlier answer.
	InContext func(payload *contract.PayloadEnvelope) bool
	// Plain, if set, returns a body as the model is to be given it, with no JSON
	// around it. A blank line then parts the payloads.
	Plain func(body string) string

	items     []string // the rendered payloads
	itemsSize int      // their measure, with a separator after each
	contents  map[string]bool
	notes     []string
	notesSize int
	standing  []contract.PayloadEnvelope
	frame     []contract.PayloadEnvelope
}

// Text returns the string for the model's context, {"payloads":[…]}, or "" if
// no payload was placed there. Angle brackets in it are \u escapes. With Plain,
// it is the bodies alone.
func (d *Delivery) Text() string {
	if len(d.items) == 0 {
		return ""
	}
	opening, separator, closing := d.punctuation()
	return opening + strings.Join(d.items, separator) + closing
}

func (d *Delivery) punctuation() (opening, separator, closing string) {
	if d.Plain != nil {
		return "", "\n\n", ""
	}
	return renderedOpen, ",", renderedClose
}

func (d *Delivery) render(payload *contract.PayloadEnvelope) string {
	if d.Plain == nil {
		return renderItem(payload)
	}
	return d.Plain(textOf(payload))
}

func textOf(payload *contract.PayloadEnvelope) string {
	if payload.Body == nil {
		return payload.BodyRef
	}
	return *payload.Body
}

// Notes returns the bodies placed as side-channel context, for the operator.
func (d *Delivery) Notes() []string { return d.notes }

// Standing returns the standing context that the model has once the answer is
// written, whether it is in [Delivery.Text] or was in the context already.
func (d *Delivery) Standing() []contract.PayloadEnvelope { return d.standing }

// Frame returns the payloads placed as context for the coming frame.
func (d *Delivery) Frame() []contract.PayloadEnvelope { return d.frame }

// Budget returns the room left for one more body, as [contract.Facts] defines it.
func (d *Delivery) Budget() uint64 {
	if d.Plain != nil {
		return uint64(max(0, d.Limit-d.itemsSize))
	}
	empty := renderItem(&contract.PayloadEnvelope{Body: new("")})
	return uint64(max(0, d.Limit-d.sizeWith(empty)-nameAllowance))
}

func (d *Delivery) measure(text string) int {
	if d.Measure == nil {
		return len(text)
	}
	return d.Measure(text)
}

func (d *Delivery) sizeWith(item string) int {
	opening, _, closing := d.punctuation()
	return d.measure(opening+closing) + d.itemsSize + d.measure(item)
}

func (d *Delivery) placer(manifest *contract.AdapterManifest, offered []contract.Placement, event contract.Event) placer {
	return func(payload *contract.PayloadEnvelope, at contract.Placement) *refusal {
		if _, refused := claimsFor(manifest, at); refused != nil || at == contract.PlacementReceiptOnly {
			return refused
		}
		if !slices.Contains(offered, at) {
			return refuse(contract.FailurePlacementUnavailable, "there is no channel for %s at this %s", at, event)
		}
		if at == contract.PlacementSideChannelContext {
			return d.note(payload)
		}
		refused := d.inject(payload, at)
		switch {
		case refused != nil && !refused.redundant:
		case at == contract.PlacementDeveloperEquivalentFrame:
			d.standing = append(d.standing, *payload)
		case refused == nil && at == contract.PlacementPrePromptFrame:
			d.frame = append(d.frame, *payload)
		}
		return refused
	}
}

func (d *Delivery) inject(payload *contract.PayloadEnvelope, at contract.Placement) *refusal {
	if text := textOf(payload); len(text) >= largeBody {
		if size := d.measure(text); size > d.Limit {
			return refuse(contract.FailurePayloadTooLarge, "the text takes %d %s even before it is rendered, and the limit is %d", size, cmp.Or(d.Unit, "bytes"), d.Limit)
		}
	}
	content := renderContent(payload)
	if d.contents[content] {
		return &refusal{code: "duplicate_body", reason: "has the same body as one already in this answer", redundant: true}
	}
	if at == contract.PlacementDeveloperEquivalentFrame && d.InContext != nil && d.InContext(payload) {
		return &refusal{code: "already_in_context", reason: "is still in the context, and was not sent again", redundant: true}
	}
	item := d.render(payload)
	if item == "" {
		return &refusal{code: "empty_body", reason: "has no text to give", redundant: true}
	}
	if size := d.sizeWith(item); size > d.Limit {
		return d.tooLarge(size, d.Limit)
	}
	if d.contents == nil {
		d.contents = map[string]bool{}
	}
	d.contents[content] = true
	d.items = append(d.items, item)
	_, separator, _ := d.punctuation()
	d.itemsSize += d.measure(item) + d.measure(separator)
	return nil
}

func (d *Delivery) note(payload *contract.PayloadEnvelope) *refusal {
	text := textOf(payload)
	size := d.notesSize + d.measure(text)
	if limit := cmp.Or(d.NoteLimit, d.Limit); size > limit {
		return d.tooLarge(size, limit)
	}
	d.notes, d.notesSize = append(d.notes, text), size+d.measure("\n")
	return nil
}

func (d *Delivery) tooLarge(size, limit int) *refusal {
	return refuse(contract.FailurePayloadTooLarge, "the rendered text would take %d %s, and the limit is %d", size, cmp.Or(d.Unit, "bytes"), limit)
}

func renderItem(payload *contract.PayloadEnvelope) string {
	return `{"payload_id":` + wire.Quote(payload.PayloadID) +
		`,"payload_kind":` + wire.Quote(payload.PayloadKind) + `,` + renderContent(payload) + `}`
}

func renderContent(payload *contract.PayloadEnvelope) string {
	if payload.Body == nil {
		return `"body_ref":` + wire.Quote(payload.BodyRef)
	}
	return `"body":` + wire.Quote(*payload.Body)
}
