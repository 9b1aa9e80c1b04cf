package invoke

import (
	"context"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/claudehooks"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/hook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

// A Client is a profile's program, called while no harness waits.
type Client struct {
	store   ledger.Store
	command callback.Command
}

// NewClient returns the client of a profile, which runs in projectDir.
func NewClient(store ledger.Store, profile *profiles.Profile, projectDir string) *Client {
	return &Client{store, callback.Command{Profile: profile, Dir: projectDir, Env: hook.ClientEnv(store.Dir)}}
}

// Router returns a router that gives each call the profile's whole timeout.
func (c *Client) Router() router.Router {
	return router.Router{ClientID: c.command.Profile.ID, Needs: c.command.Profile.Requires, Call: c.call}
}

func (c *Client) call(ctx context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
	timeout := c.command.Profile.Timeout()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %v: %w", timeout, context.DeadlineExceeded))
	defer cancel()
	if c.command.Profile.Protocol != profiles.ProtocolClaude {
		return c.command.Call(ctx, envelope)
	}
	hooks := c.Hooks()
	if host, ok := registry.Lookup(envelope.Request.AdapterID); ok {
		hooks.Likeness = host.Adapter().Likeness()
	}
	return hooks.Call(ctx, envelope)
}

// Hooks returns the client of a profile that names a hooks file.
func (c *Client) Hooks() *claudehooks.Client {
	return &claudehooks.Client{Profile: c.command.Profile, Dir: c.command.Dir, StateDir: c.store.Dir, Env: c.command.Env}
}

// Record returns the numbered receipt, and follows it with one for any damage found.
func (c *Client) Record(entry ledger.Entry, request contract.CallbackRequest) (contract.LifecycleReceipt, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	whole := slices.Clip(entry.Receipt.Warnings)
	session.BoundWarnings(&entry.Receipt)
	entries := []ledger.Entry{entry}
	outcome, err := c.store.Append(ctx, entries)
	if receipt := &entries[0].Receipt; entry.Origin == ledger.OriginInvoke {
		// Its caller gets every warning whole, and any that the ledger added.
		receipt.Warnings = append(whole, receipt.Warnings[len(entry.Receipt.Warnings):]...)
	}
	if outcome.Damage != "" {
		route := c.Router()
		entry.LatencyUS, entry.Tool, entry.Receipt = 0, nil, route.NewReceipt(about(request, contract.EventReceiptGapDetected))
		entry.Receipt.Degrade(contract.Warning{Code: session.GapCode, Message: outcome.Damage})
		_, err = c.store.Append(ctx, []ledger.Entry{entry})
	}
	return entries[0].Receipt, err
}

// Tell sends receipt.emitted, if the client awaits that receipt.
func (c *Client) Tell(ctx context.Context, receipt *contract.LifecycleReceipt, request contract.CallbackRequest) {
	if !hook.Awaits(c.command.Profile, receipt) {
		return
	}
	notification := about(request, contract.EventReceiptEmitted)
	_ = notification.SetFacts(contract.Facts{ProjectDir: c.command.Dir, Receipt: receipt}) // the receipt is valid
	// Its answer is ignored, a failure too.
	_, _ = c.call(ctx, &contract.DispatchEnvelope{SchemaVersion: request.SchemaVersion, Request: *notification})
}

// about returns a request for an event that follows from another.
func about(request contract.CallbackRequest, event contract.Event) *contract.CallbackRequest {
	request.Event, request.EventID = event, request.EventID+"/"+string(event)
	request.FrameContext, request.PayloadRefs, request.Sequence, request.IdempotencyKey, request.Metadata = nil, nil, nil, "", nil
	return &request
}
