package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// maxStanding bounds the fingerprints in a session's state.
const maxStanding = 32

// kept is context that Lifeloop must send again by itself: on every turn to a
// harness that forgets it, and once after an answer that did not get through.
// Its JSON form is a stored format.
type kept struct {
	Version  int                        `json:"v"`
	Standing []contract.PayloadEnvelope `json:"standing,omitempty"`
	// Frame is for a retry of the frame FrameID.
	Frame   []contract.PayloadEnvelope `json:"frame,omitempty"`
	FrameID string                     `json:"frame_id,omitempty"`
}

// A carry takes kept context through one hook call.
type carry struct {
	kept
	stored []byte
	// due is set until the kept context has had its turn in this answer.
	due bool
	// repeated counts the standing payloads in the answer that are not new.
	repeated int
}

func (c *call) keptFile() ledger.Session { return c.Store.Session(c.Adapter.ID, c.native.SessionID) }

func (c *call) loadCarry(events []session.Event) (carried carry) {
	if !c.Adapter.Forgets && !c.memory.Owed || !c.hook.Injects || c.inSubcall() {
		return carried
	}
	var err error
	if carried.stored, err = c.keptFile().Kept(c.profile.ID); carried.stored != nil {
		err = json.Unmarshal(carried.stored, &carried.kept)
	}
	if carried.Version > memoryVersion {
		err = ledger.ErrNewer
	}
	if err != nil {
		c.faults = append(c.faults, stateFault(fmt.Errorf("the standing context is lost: %w", err)))
	}
	if err != nil || slices.ContainsFunc(events, dropsContext) {
		carried.kept = kept{}
	}
	carried.due = true
	return carried
}

// retryEvent is the event for context that is repeated with no frame opening.
func (c *call) retryEvent() session.Event {
	stream := &c.memory.Stream
	if stream.Top.ID == "" {
		return session.Event{Name: contract.EventSessionStarted, Resets: stream.Resets}
	}
	return session.Event{Name: contract.EventFrameOpening, Resets: stream.Resets, Frame: stream.Top.Context()}
}

// repeat places the kept context, unless the client has just replaced it. It
// leaves a receipt like any delivery, but calls no client.
func (c *call) repeat(ctx context.Context, carried *carry, event session.Event) {
	if !carried.due {
		return
	}
	carried.due = false
	var payloads []contract.PayloadEnvelope
	before := len(c.delivery.Standing())
	if before == 0 {
		payloads = carried.Standing
	}
	if event.Frame != nil && event.Frame.FrameID == carried.FrameID {
		payloads = slices.Concat(payloads, carried.Frame)
	}
	if len(payloads) == 0 {
		return
	}
	began, budget, replay := time.Now(), c.delivery.Budget(), c.connect().Router
	replay.Call = func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
		response := contract.NewResponse(payloads...)
		response.Warnings = []contract.Warning{{Code: "repeated", Message: "Lifeloop sent this again, since the model no longer had it"}}
		return response, nil
	}
	result, err := replay.Collect(ctx, c.request(event, contract.Facts{}), &c.delivery, c.placementsAt(event)...)
	if err != nil {
		c.faults = append(c.faults, stateFault(err))
		return
	}
	carried.repeated = len(c.delivery.Standing()) - before
	c.noticeShortfall(&result.Receipt)
	c.add(result.Receipt, began, budget)
}

// rememberDelivery stores what the model now has, or is still owed.
func (c *call) rememberDelivery(carried carry) {
	if !c.hook.Injects || c.inSubcall() {
		return
	}
	if fresh := c.delivery.Standing()[carried.repeated:]; len(fresh) > 0 {
		carried.Standing = fresh
	}
	if frame := c.delivery.Frame(); len(frame) > 0 {
		carried.Frame, carried.FrameID = frame, c.memory.Stream.Top.ID
	}
	owed := c.withheld && len(carried.Standing) > 0
	if c.Adapter.Forgets || owed || c.memory.Owed {
		c.keep(carried, c.Adapter.Forgets || owed)
	}
	if c.Adapter.Forgets || len(carried.Standing) == 0 && !c.memory.Owed {
		return
	}
	var standing []string
	for i := 0; !owed && i < min(len(carried.Standing), maxStanding); i++ {
		standing = append(standing, fingerprint(&carried.Standing[i]))
	}
	if owed != c.memory.Owed || !slices.Equal(standing, c.memory.Standing) {
		c.remember(func(m *memory) { m.Standing, m.Owed = standing, owed })
	}
}

func (c *call) keep(carried carry, needed bool) {
	var data []byte
	if carried.FrameID != c.memory.Stream.Top.ID {
		carried.Frame, carried.FrameID = nil, ""
	}
	if needed && len(carried.Standing)+len(carried.Frame) > 0 {
		carried.Version = memoryVersion
		data, _ = json.Marshal(carried.kept) // the payloads have been validated
	}
	if slices.Equal(data, carried.stored) {
		return
	}
	if err := c.keptFile().Keep(c.profile.ID, data); err != nil {
		c.faults = append(c.faults, stateFault(fmt.Errorf("the standing context cannot be kept for the next turn: %w", err)))
	}
}
