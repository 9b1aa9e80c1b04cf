package main

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

func init() {
	observers = append(observers, vocabularies, registry, metadata, negotiation, rendering)
	for _, pointer := range contractTypes {
		if _, ok := pointer.(contract.Document); !ok {
			continue
		}
		t := reflect.TypeOf(pointer).Elem()
		readers[t.Name()] = func(data []byte) (string, error) {
			document := reflect.New(t).Interface().(contract.Document)
			if err := contract.Decode(data, document); err != nil {
				return "", err
			}
			normal, err := contract.Encode(document)
			if response, ok := document.(*contract.CallbackResponse); ok {
				directive, refusal := response.Directive()
				normal = fmt.Appendf(normal, " directive %t, refused %t", directive != nil, refusal != nil)
			}
			return string(normal), err
		}
	}
}

// vocabularies lists the values of each type that has a Values method, and
// what each of its other plain methods, such as DefaultRetry, maps them to.
func vocabularies(facts map[string]string) error {
	for _, pointer := range contractTypes {
		zero := reflect.ValueOf(pointer).Elem()
		list := zero.MethodByName("Values")
		if !list.IsValid() {
			continue
		}
		for _, value := range list.Call(nil)[0].Seq2() {
			subject := fmt.Sprintf("contract.%s %v", zero.Type().Name(), value)
			facts[subject] = ""
			if wire, ok := value.Interface().(interface{ Adapters() []contract.Adapter }); ok {
				if err := manifests(facts, wire.Adapters(), fmt.Sprint(" in ", value)); err != nil {
					return err
				}
			}
			for method, call := range value.Methods() {
				if method.Name != "Values" && method.Name != "Adapters" && call.Type().NumIn() == 0 && call.Type().NumOut() == 1 {
					facts[fmt.Sprintf("contract.%s.%s of %v", zero.Type().Name(), method.Name, value)] = fmt.Sprint(call.Call(nil)[0])
				}
			}
		}
	}
	for _, capability := range contract.Capabilities() {
		facts["contract.Capabilities "+capability] = ""
	}
	return nil
}

func registry(facts map[string]string) error { return manifests(facts, contract.Adapters(), "") }

func manifests(facts map[string]string, adapters []contract.Adapter, suffix string) error {
	for _, adapter := range adapters {
		manifest, err := contract.Encode(&adapter.Manifest)
		if err != nil {
			return err
		}
		facts["adapter "+adapter.Manifest.AdapterID+suffix] = string(manifest)
	}
	return nil
}

func metadata(facts map[string]string) error {
	response := contract.NewResponse()
	err := response.SetDirective(contract.Directive{Action: contract.ActionBlock, Reason: "why"})
	facts["contract.CallbackResponse.SetDirective"] = fmt.Sprintf("%s (error %t)", response.Metadata, err != nil)
	return nil
}

func negotiation(facts map[string]string) error {
	for _, claim := range contract.Support("").Values() {
		manifest := &contract.AdapterManifest{
			IntegrationModes: []contract.IntegrationMode{contract.ModeNativeHook},
			ContextPressure:  contract.PressureClaim{Support: claim},
		}
		for _, level := range contract.Requirement("").Values() {
			for _, desired := range append(claim.Values(), "") {
				outcome, _ := router.Negotiate(manifest, contract.ModeNativeHook, []router.Need{{Capability: "context_pressure", Level: level, Desired: desired}})
				facts[fmt.Sprintf("contract/router.Negotiate %s claim, %s, desired %q", claim, level, desired)] = string(outcome)
			}
		}
	}
	for _, outcome := range contract.NegotiationOutcome("").Values() {
		class, stops := router.FailureOf(outcome)
		facts["contract/router.FailureOf "+string(outcome)] = fmt.Sprintf("%q (stops %t)", class, stops)
	}
	return nil
}

// rendering shows the string that the model is given.
func rendering(facts map[string]string) error {
	const place = contract.PlacementPrePromptFrame
	inline := contract.NewPayload("witness", "inline", "text", "<é>\"\n", place)
	reference := contract.NewPayload("witness", "reference", "text", "", place)
	reference.Body, reference.BodyRef, reference.ContentDigest = nil, "file:x", ""
	native := contract.SupportNative
	manifest := &contract.AdapterManifest{
		AdapterID: "witness", AdapterVersion: "1",
		IntegrationModes: []contract.IntegrationMode{contract.ModeNativeHook},
		LifecycleEvents:  map[contract.Event]contract.EventClaim{contract.EventSessionStarted: {Support: native}},
		Placement:        map[contract.ManifestPlacement]contract.PlacementClaim{contract.ManifestPreFrameLeading: {Support: native}},
	}
	route := router.Router{ClientID: "witness", Manifest: manifest,
		Call: func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return contract.NewResponse(inline, reference), nil
		}}
	delivery := &router.Delivery{Limit: 4096, Unit: "bytes", Measure: func(text string) int { return len(text) }}
	_, err := route.Collect(context.Background(), &contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: contract.EventSessionStarted, EventID: "e", InvocationID: "i",
		AdapterID: "witness", AdapterVersion: "1", IntegrationMode: contract.ModeNativeHook,
	}, delivery, place)
	if err == nil && !strings.Contains(delivery.Text(), "inline") {
		err = fmt.Errorf("the router rendered no payload, only %q", delivery.Text())
	}
	facts["contract/router.Delivery.Text"] = delivery.Text()
	return err
}
