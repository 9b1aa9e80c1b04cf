package contract

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/contract/internal/wire"
)

// A Document is a pointer to a [DispatchEnvelope], [CallbackRequest],
// [CallbackResponse], [PayloadEnvelope], [LifecycleReceipt], [AdapterManifest]
// or [PressureObservation].
type Document interface {
	check(validator)
}

// ErrUnreadable is matched by an error from [Decode] when the input is too
// large or is not one JSON value in UTF-8. Any other error from it is a
// [ValidationError]. Lifeloop's other packages use it for input that they cannot read.
var ErrUnreadable = errors.New("unreadable input")

// Decode reads data strictly into doc, replacing its contents, and validates it.
func Decode(data []byte, doc Document) error { return decode(data, doc, WireV02) }

// decode reads doc as of a version, or of the later one that data names.
func decode(data []byte, doc Document, version Wire) error {
	if len(data) > MaxDocumentBytes {
		return fmt.Errorf("%w: over the limit of %d MiB; pass a large body as body_ref", ErrUnreadable, MaxDocumentBytes>>20)
	}
	err := wire.Decode(data, doc, rootOf(doc), version.lacks)
	if syntax, ok := errors.AsType[*wire.SyntaxError](err); ok {
		return fmt.Errorf("%w: %w", ErrUnreadable, syntax)
	}
	fault, ok := errors.AsType[*wire.Fault](err)
	if !ok {
		return Validate(doc)
	}
	// A document's version explains whatever else is wrong with it.
	var head struct {
		Schema   Wire `json:"schema_version"`
		Contract Wire `json:"contract_version"`
	}
	_ = json.Unmarshal(data, &head) // without a version, the fault stands
	switch named := cmp.Or(head.Schema, head.Contract); {
	case named.rank() > version.rank():
		return decode(data, doc, named)
	case head.Schema.rank() < 0:
		fault = wire.OtherSchema(wire.Join(rootOf(doc), "schema_version"), string(head.Schema), SchemaVersion)
	}
	return newValidationError(doc, fault)
}

// Encode validates doc and returns it as compact JSON, without a final newline.
func Encode(doc Document) ([]byte, error) {
	if err := Validate(doc); err != nil {
		return nil, err
	}
	return wire.Marshal(doc)
}

// Validate returns a [ValidationError] for the first field of doc that breaks
// the contract. It does not consult manifests.
func Validate(doc Document) error { return validate(doc, newestWire()) }

// Validate is [Validate] for a reader of the version: it also refuses a document
// of a later one.
func (w Wire) Validate(doc Document) error { return validate(doc, cmp.Or(w, WireV02)) }

func validate(doc Document, version Wire) error {
	var first *wire.Fault
	doc.check(validator{rootOf(doc), &first, version})
	if first != nil {
		return newValidationError(doc, first)
	}
	return nil
}
