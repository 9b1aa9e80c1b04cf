package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/lifeloop-dev/lifeloop/contract/internal/wire"
)

// A validator checks the fields below one path, and keeps the first fault.
type validator struct {
	path  string
	first **wire.Fault
	// wire is the version of the document that the fields are in.
	wire Wire
}

func (v validator) at(field string) validator {
	return validator{wire.Join(v.path, field), v.first, v.wire}
}

func (v validator) index(field string, i int) validator {
	return v.at(field + "[" + strconv.Itoa(i) + "]")
}

func (v validator) report(fault *wire.Fault) {
	if *v.first == nil {
		*v.first = fault
	}
}

func (v validator) fail(field, format string, args ...any) {
	v.report(wire.Invalid(wire.Join(v.path, field), fmt.Sprintf(format, args...)))
}

// schema returns the validator for a document of that version, which may be no
// later than that of the document around it.
func (v validator) schema(field, version string) validator {
	if rank := Wire(version).rank(); version == "" || rank < 0 || rank > v.wire.rank() {
		v.report(wire.OtherSchema(wire.Join(v.path, field), version, SchemaVersion))
		return v
	}
	v.wire = Wire(version)
	return v
}

// closed refuses the fields of a struct that a later version added.
func (v validator) closed(pointer any) {
	for key := range v.wire.laterFields(pointer) {
		v.fail(key, "%s has no such field", v.wire)
	}
}

func (v validator) id(field, value string) {
	if value == "" {
		v.report(wire.Empty(wire.Join(v.path, field)))
	}
}

func (v validator) nullableID(field string, value *string) {
	if value != nil {
		v.id(field, *value)
	}
}

func (v validator) object(field string, raw json.RawMessage) {
	switch {
	case len(raw) == 0:
	case !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")):
		v.fail(field, "expected an object")
	case !json.Valid(raw):
		v.fail(field, "not valid JSON")
	}
}

func (v validator) status(status Status, failure FailureClass, retry RetryClass) {
	member(v, "status", status)
	switch {
	case status == StatusFailed && failure == "":
		v.fail("failure_class", "status failed needs a failure_class")
	case status == StatusFailed:
		member(v, "failure_class", failure)
	case failure != "":
		v.fail("failure_class", "status %s carries no failure_class", status)
	}
	if retry != "" {
		member(v, "retry_class", retry)
	}
}

func (v validator) warnings(warnings []Warning) {
	for i, warning := range warnings {
		v.index("warnings", i).id("code", warning.Code)
	}
}

func (v validator) degradations(field string, degradations []CapabilityDegradation) {
	for i, degradation := range degradations {
		v := v.index(field, i)
		v.id("capability", degradation.Capability)
		member(v, "previous_support", degradation.PreviousSupport)
		member(v, "current_support", degradation.CurrentSupport)
	}
}

// A vocabulary is a closed set of strings that can list itself.
type vocabulary[T any] interface {
	~string
	Values() []T
}

func member[T vocabulary[T]](v validator, field string, value T) {
	if slices.Contains(firstNames[T](), value) {
		return
	}
	if known := namesIn[T](v.wire); !slices.Contains(known, value) {
		v.report(wire.UnknownVariant(wire.Join(v.path, field), value, known))
	}
}

// vocabularies holds each type's Values, by its zero value.
var vocabularies sync.Map

// firstNames is Values without a new slice for each field that is checked.
func firstNames[T vocabulary[T]]() []T {
	var zero T
	names, ok := vocabularies.Load(zero)
	if !ok {
		names, _ = vocabularies.LoadOrStore(zero, zero.Values())
	}
	return names.([]T)
}

func members[T vocabulary[T]](v validator, field string, values []T) {
	for i, value := range values {
		member(v, field+"["+strconv.Itoa(i)+"]", value)
	}
}
