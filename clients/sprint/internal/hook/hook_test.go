package hook

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet/packettest"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

type fixture struct {
	*testing.T
	*gateway.Gateway
}

// dispatched returns a sprint with an unsent dispatch, in a folder with no git.
func dispatched(t *testing.T, p *packet.Packet) fixture {
	t.Setenv("LIFELOOP_STATE_DIR", t.TempDir())
	g, err := gateway.Open(t.TempDir())
	require.NoError(t, err)
	f := fixture{t, g}
	f.commit(machine.Op{Kind: machine.Freeze, Packet: p, Tree: "base"})
	f.commit(machine.Op{Kind: machine.PrepareRoute, Target: "executor"})
	return f
}

func (f fixture) commit(op machine.Op) {
	op.Actor = machine.Actor{Role: machine.Root, Name: "root"}
	_, _, err := f.Store.Commit(f.Context(), op, "")
	require.NoError(f, err)
}

func (f fixture) state() machine.State {
	state, err := f.Store.State()
	require.NoError(f, err)
	return state
}

func (f fixture) send(event contract.Event, id string, facts contract.Facts) []contract.PayloadEnvelope {
	request := contract.CallbackRequest{Event: event, EventID: id}
	require.NoError(f, request.SetFacts(facts))
	response, err := Client{Executor: "executor", Dir: f.Root}.Handle(f.Context(), &contract.DispatchEnvelope{Request: request})
	require.NoError(f, err)
	if response == nil {
		return nil
	}
	return response.ClientPayloads
}

// turn opens a turn, gives its payloads a receipt, and returns their ids.
func (f fixture) turn(budget uint64, status contract.Status, outcome contract.PlacementOutcome) (ids []string) {
	receipt := &contract.LifecycleReceipt{ReceiptID: "r", Status: status}
	for _, p := range f.send(contract.EventFrameOpening, "e", contract.Facts{BudgetBytes: budget}) {
		ids = append(ids, p.PayloadID)
		receipt.PayloadReceipts = append(receipt.PayloadReceipts, contract.PayloadReceipt{PayloadID: p.PayloadID, PayloadKind: p.PayloadKind, Status: outcome})
	}
	f.send(contract.EventReceiptEmitted, "e", contract.Facts{Receipt: receipt})
	return ids
}

func TestProfileIsValid(t *testing.T) {
	profile, err := profiles.Parse([]byte(Profile))
	require.NoError(t, err)
	assert.Equal(t, gateway.ClientID, profile.ID)
	assert.Equal(t, []string{kindDispatch, kindInbox}, profile.ReceiptKinds)
}

func TestReplayUntilDelivered(t *testing.T) {
	f := dispatched(t, packettest.New("p"))
	f.commit(machine.Op{Kind: machine.InboxAdd, Text: "hello"})
	all := []string{"packet", "s1-d1", "inbox-1"}
	assert.Equal(t, all, f.turn(9000, contract.StatusDegraded, contract.PayloadSkipped))
	assert.NotEmpty(t, f.state().Outbox.SendFailure)
	assert.Equal(t, all, f.turn(9000, contract.StatusFailed, contract.PayloadDelivered))
	assert.Equal(t, all, f.turn(9000, contract.StatusDelivered, contract.PayloadDelivered))
	assert.Empty(t, f.turn(9000, contract.StatusDelivered, contract.PayloadDelivered))
	assert.Equal(t, machine.Dispatch{ID: "s1-d1", Target: "executor", Sent: "receipt r"}, f.state().Outbox)
}

func TestTicksPauseOnAFailedSend(t *testing.T) {
	f := dispatched(t, packettest.New("p"))
	f.turn(9000, contract.StatusFailed, contract.PayloadFailed)
	f.send(contract.EventSupervisorTick, "first", contract.Facts{})
	f.send(contract.EventSupervisorTick, "first", contract.Facts{})
	assert.Equal(t, machine.Active, f.state().Status, "a repeated tick is one tick")
	f.send(contract.EventSupervisorTick, "second", contract.Facts{})
	assert.Equal(t, machine.Paused, f.state().Status)
}

func TestWhatDoesNotFit(t *testing.T) {
	p := packettest.New("p")
	p.Deliverable = strings.Repeat("long ", 1000)
	f := dispatched(t, p)
	payloads := f.send(contract.EventSessionStarted, "e", contract.Facts{BudgetBytes: 3000})
	require.Len(t, payloads, 2)
	assert.Contains(t, *payloads[0].Body, "Read it with the sprint tool status")

	for i := range 2 {
		f.commit(machine.Op{Kind: machine.InboxAdd, Text: fmt.Sprint(i, strings.Repeat("x", 1900))})
	}
	assert.Equal(t, []string{"packet", "s1-d1", "inbox-1"}, f.turn(3000, contract.StatusDelivered, contract.PayloadDelivered))
	assert.Equal(t, []string{"inbox-2"}, f.turn(3000, contract.StatusDelivered, contract.PayloadDelivered))
}

func TestATurnCountsOnce(t *testing.T) {
	f := dispatched(t, packettest.New("p"))
	facts := contract.Facts{Outcome: contract.OutcomeInterrupted, Pressure: &contract.PressureObservation{TotalTokens: new(uint64(600))}}
	for _, id := range []string{"a", "a", "b"} {
		f.send(contract.EventFrameEnding, id, facts)
	}
	state := f.state()
	assert.Equal(t, machine.Spent{Dispatches: 1, Turns: 2, Tokens: 1200}, state.Spent)
	assert.Contains(t, turnNotice(&state), "budget of tokens is spent")
}

func TestALateFigureMetersTheLastTurn(t *testing.T) {
	f := dispatched(t, packettest.New("p"))
	f.send(contract.EventFrameEnding, "a", contract.Facts{Outcome: contract.OutcomeInterrupted})
	late := contract.Facts{Pressure: &contract.PressureObservation{TotalTokens: new(uint64(600))}}
	f.send(contract.EventFrameOpening, "b", late)
	f.send(contract.EventSessionEnding, "c", late)
	assert.Equal(t, machine.Spent{Dispatches: 1, Turns: 1, Tokens: 600}, f.state().Spent)
}

func TestAnUnfinishedTurnIsNotChecked(t *testing.T) {
	f := dispatched(t, packet.Terms{Task: "A thing", Checks: []string{"false"}, Repairs: 3}.Packet(1))
	for _, outcome := range []contract.Outcome{contract.OutcomeInterrupted, contract.OutcomeAbandoned, contract.OutcomeFailed} {
		assert.Empty(t, f.send(contract.EventFrameEnding, string(outcome), contract.Facts{Outcome: outcome, ContinuesLeft: new(uint64(5))}))
	}
	assert.Equal(t, machine.Spent{Dispatches: 1, Turns: 3, Unmetered: 3}, f.state().Spent)
}

func TestASubagentsPatchIsDeniedForAnyOfItsFiles(t *testing.T) {
	f := dispatched(t, packet.Terms{Task: "A thing", Checks: []string{"true"}, Protect: []string{"tests"}}.Packet(1))
	request := contract.CallbackRequest{
		SchemaVersion: string(contract.WireV04), Event: contract.EventToolCalling,
		FrameContext: &contract.FrameContext{FrameClass: contract.FrameSubcall},
	}
	paths := []string{filepath.Join(f.Root, "src", "a"), filepath.Join(f.Root, "tests", "b")}
	require.NoError(t, request.SetFacts(contract.Facts{Tool: &contract.Tool{ID: "t", Name: "patch", Kind: contract.ToolEdit, Paths: paths}}))
	response, err := Client{Executor: "executor", Dir: f.Root}.Handle(t.Context(), &contract.DispatchEnvelope{Request: request})
	require.NoError(t, err)
	directive, err := response.Directive()
	require.NoError(t, err)
	assert.Equal(t, contract.ActionDeny, directive.Action)
	assert.Contains(t, directive.Reason, "tests/b")
}
