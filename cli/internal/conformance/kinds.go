package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// A judge returns why a case's data is refused, or nil.
type judge func(data []byte) error

func judgeOf(kind string) (judge, error) {
	judges := map[string]judge{
		"callback_request":       document(&contract.CallbackRequest{}),
		"callback_response":      document(&contract.CallbackResponse{}),
		"dispatch_envelope":      document(&contract.DispatchEnvelope{}),
		"payload_envelope":       document(&contract.PayloadEnvelope{}),
		"lifecycle_receipt":      document(&contract.LifecycleReceipt{}),
		"adapter_manifest":       document(&contract.AdapterManifest{}),
		"pressure_observation":   document(&contract.PressureObservation{}),
		"failure_mapping":        failureMapping,
		"capability_negotiation": capabilityNegotiation,
		"client_class":           clientClass,
	}
	if judges[kind] == nil {
		return nil, fmt.Errorf("unknown kind %.64q; expected one of %s", kind, strings.Join(slices.Sorted(maps.Keys(judges)), ", "))
	}
	return judges[kind], nil
}

func document(doc contract.Document) judge {
	return func(data []byte) error { return contract.Decode(data, doc) }
}

func failureMapping(data []byte) error {
	var mapping struct {
		Failure   contract.FailureClass `json:"failure_class"`
		Retry     contract.RetryClass   `json:"expected_retry_class"`
		Transport *struct {
			Kind   string `json:"kind"`
			Detail string `json:"detail"`
		} `json:"transport_example"`
	}
	if err := decode(data, &mapping); err != nil {
		return err
	}
	if err := errors.Join(
		oneOf("failure_class", mapping.Failure, mapping.Failure.Values()),
		oneOf("expected_retry_class", mapping.Retry, mapping.Retry.Values()),
	); err != nil {
		return err
	}
	if retry := mapping.Failure.DefaultRetry(); retry != mapping.Retry {
		return fmt.Errorf("%s defaults to %s, not %s", mapping.Failure, retry, mapping.Retry)
	}
	if mapping.Transport == nil {
		return nil
	}
	kind, causes := mapping.Transport.Kind, map[string]error{
		"io":       io.ErrClosedPipe,
		"timeout":  context.DeadlineExceeded,
		"internal": &router.Error{Class: contract.FailureInternalError, Err: errors.New(mapping.Transport.Detail)},
	}
	if err := oneOf("transport_example.kind", kind, slices.Sorted(maps.Keys(causes))); err != nil {
		return err
	}
	if class := router.Classify(causes[kind]); class != mapping.Failure {
		return fmt.Errorf("a transport failure of kind %s is %s, not %s", kind, class, mapping.Failure)
	}
	return nil
}

type failure struct {
	Class contract.FailureClass `json:"failure_class"`
	Retry contract.RetryClass   `json:"retry_class"`
}

func capabilityNegotiation(data []byte) error {
	var negotiation struct {
		Outcome  contract.NegotiationOutcome `json:"outcome"`
		Expected *failure                    `json:"expected"`
	}
	if err := decode(data, &negotiation); err != nil {
		return err
	}
	outcome, expected := negotiation.Outcome, negotiation.Expected
	err := oneOf("outcome", outcome, outcome.Values())
	if expected != nil {
		err = errors.Join(err,
			oneOf("expected.failure_class", expected.Class, expected.Class.Values()),
			oneOf("expected.retry_class", expected.Retry, expected.Retry.Values()))
	}
	switch class, stops := router.FailureOf(outcome); {
	case err != nil:
		return err
	case !stops && expected != nil:
		return fmt.Errorf("the outcome %s is no failure, so `expected` is null", outcome)
	case stops && (expected == nil || *expected != failure{class, class.DefaultRetry()}):
		return fmt.Errorf("the outcome %s fails with %s and %s", outcome, class, class.DefaultRetry())
	}
	return nil
}

func clientClass(data []byte) error {
	var class struct {
		ClientID    string          `json:"client_id"`
		Description string          `json:"description"`
		Kinds       []string        `json:"payload_kinds"`
		Example     json.RawMessage `json:"example_payload"`
	}
	if err := decode(data, &class); err != nil {
		return err
	}
	var example contract.PayloadEnvelope
	switch err := contract.Decode(class.Example, &example); {
	case class.ClientID == "":
		return errors.New("empty sentinel string in field `client_id`")
	case slices.Contains(class.Kinds, ""):
		return fmt.Errorf("empty sentinel string in field `payload_kinds[%d]`", slices.Index(class.Kinds, ""))
	case class.Example == nil:
		return errors.New("missing field `example_payload`")
	case err != nil:
		return fmt.Errorf("example_payload: %w", err)
	case example.ClientID != class.ClientID:
		return fmt.Errorf("`example_payload.client_id` is %.64q, not %.64q", example.ClientID, class.ClientID)
	case !slices.Contains(class.Kinds, example.PayloadKind):
		return fmt.Errorf("`example_payload.payload_kind` is %.64q, which payload_kinds lacks", example.PayloadKind)
	}
	return nil
}

func decode[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func oneOf[T ~string](field string, value T, known []T) error {
	if slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("unknown variant `%.64s` in field `%s`; expected one of %s", value, field, known)
}
