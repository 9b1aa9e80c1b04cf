package hook

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// deliver calls the client for each event that it subscribes to, in order, and
// gathers the answer.
func (c *call) deliver(ctx context.Context, events []session.Event) carry {
	limit := c.Adapter.Limit
	c.delivery = router.Delivery{Limit: limit.Max, Unit: limit.Unit, Measure: limit.Measure}
	if !c.Adapter.Forgets && !c.memory.Owed && slices.ContainsFunc(events, resumes) {
		c.delivery.InContext = func(payload *contract.PayloadEnvelope) bool {
			return slices.Contains(c.memory.Standing, fingerprint(payload))
		}
	}
	carried := c.loadCarry(events)
	for i := 0; i < len(events); i++ {
		event := events[i]
		if event.Name == contract.EventFrameOpening && !event.Inferred {
			c.repeat(ctx, &carried, event)
		}
		c.trace.log("event", "name", event.Name, "subscribed", c.profile.Subscribes(event.Name))
		if !c.profile.Subscribes(event.Name) {
			continue
		}
		wasBlocked := c.blocked()
		c.dispatch(ctx, event, contract.Facts{})
		if c.blocked() && !wasBlocked {
			events = append(events, c.endBlockedFrame()...)
		}
	}
	c.repeat(ctx, &carried, c.retryEvent())
	return carried
}

// dispatch calls the client for one event, and returns its receipt.
func (c *call) dispatch(ctx context.Context, event session.Event, facts contract.Facts) *contract.LifecycleReceipt {
	began := time.Now()
	offered := c.placementsAt(event)
	if slices.Contains(offered, contract.PlacementPrePromptFrame) {
		facts.BudgetBytes = c.delivery.Budget()
	}
	facts.Pressure = c.pressure()
	result, err := c.connect().Collect(ctx, c.request(event, facts), &c.delivery, offered...)
	if err != nil {
		result = &router.Result{Receipt: c.ownReceipt(event)}
		result.Receipt.Fail(contract.FailureInternalError, err.Error())
	}
	if facts.Pressure != nil {
		result.Receipt.TelemetrySummary, _ = json.Marshal(facts.Pressure) // it holds no raw JSON
	}
	if result.Response != nil && result.Response.Status != contract.StatusFailed {
		c.direct(event, result)
	}
	if !event.Inferred || result.Response == nil {
		c.noticeShortfall(&result.Receipt)
	}
	return c.add(result.Receipt, began, facts.BudgetBytes)
}

// placementsAt returns where this hook call can put a payload for an event.
func (c *call) placementsAt(event session.Event) []contract.Placement {
	var offered []contract.Placement
	if c.hook.Notifies && !c.responded {
		offered = append(offered, contract.PlacementSideChannelContext)
	}
	moment := slices.Contains(slices.Concat(harness.SessionStarts, harness.Compactions, harness.FrameOpens), event.Name)
	switch {
	case !moment || !c.hook.Injects || event.Inferred || c.blocked():
		return offered
	case c.inSubcall(): // a subagent's context ends with its frame
		return append(offered, contract.PlacementPrePromptFrame)
	}
	return append(offered, contract.PlacementPrePromptFrame, contract.PlacementDeveloperEquivalentFrame)
}

func resumes(event session.Event) bool {
	return event.Name == contract.EventSessionStarted && event.Source == contract.SourceResume
}

// dropsContext reports whether the model has lost what it was given before.
func dropsContext(event session.Event) bool {
	return event.Name == contract.EventContextCompacted || event.Name == contract.EventSessionStarted && !resumes(event)
}

func fingerprint(payload *contract.PayloadEnvelope) string {
	if payload.Body == nil {
		return session.Fingerprint("ref " + payload.BodyRef)
	}
	return session.Fingerprint("body " + *payload.Body)
}
