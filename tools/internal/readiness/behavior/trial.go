// Package behavior holds the v1 gates that run the programs: evidence, clients,
// delivery, assets and cutover.
package behavior

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/sandbox"
)

// A trial is a check that runs the working tree's programs.
type trial struct {
	*checkout.Report
	tree   *checkout.Checkout
	bins   []string
	remedy string
	err    error
}

// newTrial makes a check whose findings share a remedy.
func newTrial(name, remedy string, run func(context.Context, *trial)) checkout.Check {
	return checkout.Check{Name: name, Run: func(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
		bins, _, err := tree.Programs(ctx)
		if err != nil {
			return err
		}
		t := &trial{Report: report, tree: tree, bins: bins, remedy: remedy}
		run(ctx, t)
		return t.err
	}}
}

// try takes steps in a new sandbox. Their first fault is a finding on the subject.
func (t *trial) try(ctx context.Context, subject string, steps func(*sandbox.Sandbox)) {
	box := sandbox.New(ctx, t.tree.Scratch, t.bins...)
	steps(box)
	if fault, ok := errors.AsType[*sandbox.Fault](box.Err()); ok {
		t.Add(subject, t.remedy, "%v", fault)
	} else {
		t.err = errors.Join(t.err, box.Err())
	}
}

// An adapter is a row of manifest list.
type adapter struct {
	ID          string               `json:"adapter_id"`
	Version     string               `json:"adapter_version"`
	Conformance contract.Conformance `json:"conformance"`
}

func (t *trial) adapters(ctx context.Context) []adapter {
	const list = "lifeloop manifest list"
	var adapters []adapter
	t.try(ctx, list, func(box *sandbox.Sandbox) {
		box.RunJSON(ctx, "", list, &adapters)
		box.Want(len(adapters) > 0, list, "listed no adapter")
	})
	return adapters
}

// An exchange is what event invoke prints with its response.
type exchange struct {
	Receipt  contract.LifecycleReceipt
	Response contract.CallbackResponse
}

const invokeLine = "lifeloop event invoke --profile profile.json --with-response"

// dispatch returns a session.started envelope that carries the payloads.
func dispatch(ctx context.Context, box *sandbox.Sandbox, eventID string, payloads ...contract.PayloadEnvelope) string {
	var manifest contract.AdapterManifest
	box.RunJSON(ctx, "", "lifeloop manifest show claude", &manifest)
	return encode(contract.DispatchEnvelope{SchemaVersion: contract.SchemaVersion, Payloads: payloads, Request: contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: contract.EventSessionStarted, EventID: eventID, InvocationID: eventID,
		AdapterID: manifest.AdapterID, AdapterVersion: manifest.AdapterVersion, IntegrationMode: contract.ModeNativeHook,
	}})
}

// wantReceipt demands a payload receipt that describes the payload exactly.
func wantReceipt(box *sandbox.Sandbox, command string, got []contract.PayloadReceipt, p contract.PayloadEnvelope, outcome contract.PlacementOutcome) {
	want := contract.PayloadReceipt{
		PayloadID: p.PayloadID, PayloadKind: p.PayloadKind, Placement: p.AcceptablePlacements[0].Placement,
		Status: outcome, ByteSize: p.ByteSize, ContentDigest: p.ContentDigest,
	}
	box.Want(slices.Contains(got, want), command, "gave the payload receipts %s, without %s", encode(got), encode(want))
}

// encode is for plain data, which always encodes.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
