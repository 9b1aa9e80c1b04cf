package hook

import (
	"os"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/claudehooks"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// skip records a call that no client may see, and reports whether it is one.
func (c *call) skip() bool {
	event := native.NoEvent
	warning, foreign := c.input.Foreign()
	switch {
	case foreign:
	case c.alreadyRun():
		warning = contract.Warning{Code: "already_run", Message: c.Adapter.ID + " runs these hooks by itself, so Lifeloop does not run them again"}
	case underClient():
		if !slices.ContainsFunc(c.input.Spec.Serves, c.profile.Subscribes) {
			return true // another hook reports what the client has missed
		}
		warning = contract.Warning{Code: "nested_call", Message: "this harness was started by a client, so no client is called"}
		events := new(session.Stream).Advance(c.input.Signals, session.Moment{Injects: c.input.Spec.Injects})
		i := slices.IndexFunc(events, func(e session.Event) bool { return c.profile.Subscribes(e.Name) })
		if i < 0 {
			return true // the client has missed nothing
		}
		event = events[i]
	default:
		return false
	}
	receipt := c.ownReceipt(event)
	receipt.Status, receipt.Warnings = contract.StatusSkipped, []contract.Warning{warning}
	c.recordOwn(receipt)
	return true
}

func (c *call) alreadyRun() bool {
	home, _ := os.UserHomeDir() // with none, there are no user settings
	return claudehooks.AlreadyRun(c.Adapter, c.profile, harness.Place{Project: c.root, Home: home, WorkDir: c.root, Getenv: os.Getenv})
}

// ownReceipt returns a receipt for an event that no client is called for.
func (c *call) ownReceipt(event session.Event) contract.LifecycleReceipt {
	client := newClient(c)
	route := client.Router()
	return route.NewReceipt(client.Request(event, contract.Facts{}))
}

func (c *call) recordOwn(receipt contract.LifecycleReceipt) {
	session.BoundWarnings(&receipt)
	(&recorder{call: c}).record([]session.Receipt{{LifecycleReceipt: receipt, Took: time.Since(c.started)}})
}
