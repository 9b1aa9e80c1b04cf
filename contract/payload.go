package contract

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/contract/internal/wire"
)

// A PayloadEnvelope carries a body that only its client understands. It has
// exactly one of Body and BodyRef. Lifeloop never parses, merges or cuts a
// body, and never follows a reference.
type PayloadEnvelope struct {
	SchemaVersion        string                `json:"schema_version"`
	PayloadID            string                `json:"payload_id"`
	ClientID             string                `json:"client_id"`
	PayloadKind          string                `json:"payload_kind"`
	Format               string                `json:"format"`
	ContentEncoding      string                `json:"content_encoding"`
	Body                 *string               `json:"body,omitempty" wire:"text"`
	BodyRef              string                `json:"body_ref,omitempty"`
	ByteSize             uint64                `json:"byte_size"`
	ContentDigest        string                `json:"content_digest,omitempty"`
	AcceptablePlacements []AcceptablePlacement `json:"acceptable_placements"` // best first
	IdempotencyKey       string                `json:"idempotency_key,omitempty"`
	ExpiresAtEpochS      *uint64               `json:"expires_at_epoch_s,omitempty"`
	Redaction            string                `json:"redaction,omitempty"`
	Metadata             json.RawMessage       `json:"metadata,omitempty"`
}

// An AcceptablePlacement is one place where a payload may go. If a payload
// fits nowhere, the call fails when any of its placements is required.
type AcceptablePlacement struct {
	Placement   Placement   `json:"placement"`
	Requirement Requirement `json:"requirement"`
}

// NewPayload returns a payload with an inline UTF-8 body, its size and its
// digest. The placements are preferred, best first.
func NewPayload(clientID, payloadID, kind, body string, placements ...Placement) PayloadEnvelope {
	p := PayloadEnvelope{
		SchemaVersion:   SchemaVersion,
		PayloadID:       payloadID,
		ClientID:        clientID,
		PayloadKind:     kind,
		Format:          "client-defined",
		ContentEncoding: "utf8",
		Body:            &body,
		ByteSize:        uint64(len(body)),
		ContentDigest:   Digest(body),
	}
	for _, placement := range placements {
		p.AcceptablePlacements = append(p.AcceptablePlacements, AcceptablePlacement{placement, RequirementPreferred})
		p.SchemaVersion = raised(p.SchemaVersion, earliestWith(placement))
	}
	return p
}

// Digest returns the content digest of text, as "sha256:" and lowercase hex.
func Digest(text string) string {
	hash := sha256.New()
	// In pieces, so that a large body is not copied whole.
	piece := make([]byte, min(len(text), 32<<10))
	for len(text) > 0 {
		n := copy(piece, text)
		hash.Write(piece[:n])
		text = text[n:]
	}
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}

// RenderedSize returns how many bytes a body takes in the string that the
// model is given. Quotes, backslashes, angle brackets and control characters
// are escaped there, and so take more than one. Compare it with
// [Facts.BudgetBytes].
func RenderedSize(body string) int {
	return len(wire.Quote(body)) - len(`""`)
}

func (p *PayloadEnvelope) check(v validator) {
	v = v.schema("schema_version", p.SchemaVersion)
	v.id("payload_id", p.PayloadID)
	v.id("client_id", p.ClientID)
	v.id("payload_kind", p.PayloadKind)
	v.id("format", p.Format)
	v.id("content_encoding", p.ContentEncoding)
	switch {
	case (p.Body == nil) == (p.BodyRef == ""):
		v.fail("body", "give exactly one of body and body_ref")
	case p.Body != nil && !utf8.ValidString(*p.Body):
		v.fail("body", "invalid UTF-8; encode binary data and name that in content_encoding")
	case p.Body != nil && p.ContentEncoding == "utf8" && p.ByteSize != uint64(len(*p.Body)):
		v.fail("byte_size", "byte_size is %d but the body has %d bytes", p.ByteSize, len(*p.Body))
	}
	if len(p.AcceptablePlacements) == 0 {
		v.fail("acceptable_placements", "give at least one placement")
	}
	for i, acceptable := range p.AcceptablePlacements {
		v := v.index("acceptable_placements", i)
		member(v, "placement", acceptable.Placement)
		member(v, "requirement", acceptable.Requirement)
	}
	v.object("metadata", p.Metadata)
}
