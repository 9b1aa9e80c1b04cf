package router_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// A Go host calls a client in its own process, and gets the text for the model.
func Example() {
	route := router.Router{
		ClientID: "notes",
		Call: func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return contract.NewResponse(contract.NewPayload("notes", "n1", "note", "Use pnpm here.", contract.PlacementDeveloperEquivalentFrame)), nil
		},
	}
	request := &contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: contract.EventSessionStarted, EventID: "e1",
		AdapterID: "codex", AdapterVersion: "0.1.0", IntegrationMode: contract.ModeNativeHook, InvocationID: "i1",
	}
	delivery := &router.Delivery{Limit: 10_000, Unit: "bytes", Measure: func(text string) int { return len(text) }}

	result, err := route.Collect(context.Background(), request, delivery, contract.PlacementDeveloperEquivalentFrame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(delivery.Text())
	fmt.Println(result.Receipt.Status)
	// Output:
	// {"payloads":[{"payload_id":"n1","payload_kind":"note","body":"Use pnpm here."}]}
	// delivered
}

// A host gathers a client's payloads, and writes them to its harness.
func ExampleRouter_Collect() {
	route := router.Router{
		ClientID: "notes",
		Call: func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return contract.NewResponse(contract.NewPayload("notes", "n1", "text", "Use pnpm.", contract.PlacementDeveloperEquivalentFrame)), nil
		},
	}
	request := &contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: contract.EventSessionStarted, EventID: "e1",
		AdapterID: "codex", AdapterVersion: "0.1.0", IntegrationMode: contract.ModeNativeHook, InvocationID: "i1",
	}
	delivery := &router.Delivery{Limit: 10_000}
	result, err := route.Collect(context.Background(), request, delivery, contract.PlacementDeveloperEquivalentFrame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(delivery.Text())
	fmt.Println(result.Receipt.Status)
	// Output:
	// {"payloads":[{"payload_id":"n1","payload_kind":"text","body":"Use pnpm."}]}
	// delivered
}
