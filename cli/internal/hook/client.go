package hook

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/claudehooks"
	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

// A client is the way to the profile's program. It implements [session.Client].
type client struct {
	*call
	native.Requests
}

func newClient(c *call) *client {
	return &client{c, native.Requests{Input: &c.input, Wire: c.profile.Speaks(), Manifest: c.manifest, Root: c.root}}
}

func (c *client) Router() router.Router {
	return router.Router{ClientID: c.profile.ID, Needs: c.profile.Requires, Call: c.ask, Manifest: c.manifest(), Now: time.Now}
}

func (c *client) ask(ctx context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
	env := ClientEnv(c.Store.Dir)
	if c.profile.Protocol != profiles.ProtocolClaude {
		return (&callback.Command{Profile: c.profile, Dir: c.root, Env: env, Log: c.Err}).Call(ctx, envelope)
	}
	hooks := claudehooks.Client{
		Profile: c.profile, Dir: c.root, StateDir: c.Store.Dir, Env: env, Log: c.Err,
		Likeness: c.Adapter.Likeness(), Native: claudehooks.Native{Call: c.input.Call, Input: c.input.Data}, Event: c.Event,
		Measure: cmp.Or(c.input.Limit, &c.Adapter.Limit).Measure,
		Postpone: func(request *contract.CallbackRequest, runs []claudehooks.Run) error {
			return c.addJob(Job{Request: request, Entry: c.newEntry(c.Event.Tool), Runs: runs})
		},
	}
	if claudehooks.Holds(c.Adapter) {
		hooks.Shelf = c.Store.Session(c.Adapter.ID, c.input.SessionID)
	}
	return hooks.Answer(ctx, &envelope.Request, c.Facts), nil
}

// tellOfReceipts sends receipt.emitted for each receipt that the client awaits.
func (c *client) tellOfReceipts(ctx context.Context, draft *session.Draft, entries []ledger.Entry) {
	for _, entry := range entries {
		if c.profile.Observes() || !Awaits(c.profile, &entry.Receipt) {
			continue
		}
		request := c.Request(draft.OwnEvent(contract.EventReceiptEmitted), contract.Facts{Receipt: &entry.Receipt})
		request.HarnessSessionID = entry.Receipt.HarnessSessionID
		_, err := c.Router().Call(ctx, &contract.DispatchEnvelope{SchemaVersion: request.SchemaVersion, Request: *request})
		c.trace.log(string(contract.EventReceiptEmitted), "receipt", entry.Receipt.ReceiptID, "error", err)
	}
}

// Awaits reports whether a profile's client is to be told of a receipt.
func Awaits(profile *profiles.Profile, receipt *contract.LifecycleReceipt) bool {
	if !profile.Subscribes(contract.EventReceiptEmitted) {
		return false
	}
	listed := func(p contract.PayloadReceipt) bool { return slices.Contains(profile.ReceiptKinds, p.PayloadKind) }
	return len(profile.ReceiptKinds) == 0 || slices.ContainsFunc(receipt.PayloadReceipts, listed)
}

// ClientEnv returns the variables that Lifeloop adds for any client.
func ClientEnv(stateDir string) []string {
	return []string{envvar.StateDir + "=" + stateDir, envvar.ParentHook + "=" + strconv.Itoa(os.Getpid())}
}

// underClient reports whether a client of a running hook started this process.
// The marker alone is not enough: a daemon can keep an environment for hours.
func underClient() bool {
	pid, err := strconv.Atoi(os.Getenv(envvar.ParentHook))
	return err == nil && pid > 0 && alive(pid)
}
