// Package observer calls the clients that no hook waits for. A hook call leaves
// its events in a queue, and a worker in a process of its own takes them in order.
package observer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/hook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/invoke"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/retention"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

// startAllowance is how long a new job may wait for its worker to start.
const startAllowance = time.Minute

var errStopped = errors.New("the observer's process was stopped")

// Work empties one queue, and then gives up those whose workers were killed.
// Once ctx ends, each job that is left gets a failed receipt.
func Work(ctx context.Context, store ledger.Store, name string) error {
	err := store.Queue(name).Work(func(job ledger.Job) {
		var unable error
		if job.Interrupted || ctx.Err() != nil {
			unable = errStopped
		}
		do(ctx, store, job, unable)
	})
	Sweep(store)
	retention.StartIfDue(store)
	return err
}

// Sweep leaves a failed receipt for each job that no worker will come for. It
// calls no client, since that would need the environment of the job's own session.
func Sweep(store ledger.Store) {
	for _, queue := range store.Queues() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		// The next sweep tries again.
		_ = queue.GiveUp(ctx, startAllowance, func(job ledger.Job) { do(ctx, store, job, errStopped) })
		cancel()
	}
}

// do calls the client for one job, unless it is unable to, and records the receipt.
func do(ctx context.Context, store ledger.Store, stored ledger.Job, unable error) {
	var job hook.Job
	if json.Unmarshal(stored.Data, &job) != nil || job.Version != hook.JobVersion || job.Profile == nil || job.Request == nil {
		return // it names no session to leave a receipt in
	}
	job.Profile.Path = job.ProfilePath
	client := invoke.NewClient(store, job.Profile, job.Entry.ProjectDir)
	route := client.Router()
	if job.Runs != nil {
		route.Call = func(ctx context.Context, _ *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return client.Hooks().Finish(ctx, job.Request, job.Runs), nil
		}
	}
	began := time.Now()
	job.Entry.Receipt = route.NewReceipt(job.Request)
	if unable != nil {
		job.Entry.Receipt.Fail(contract.FailureTransportError, unable.Error()+" before the client had answered")
	} else if result, err := route.Collect(ctx, job.Request, new(router.Delivery)); err != nil {
		job.Entry.Receipt.Fail(contract.FailureInternalError, err.Error())
	} else {
		job.Entry.Receipt = result.Receipt
		refuseDirective(result.Response, &job.Entry.Receipt)
	}
	job.Entry.LatencyUS = time.Since(began).Microseconds()
	receipt, _ := client.Record(job.Entry, *job.Request) // nobody is left to tell, and doctor finds a ledger that cannot be written
	if unable == nil {
		client.Tell(ctx, &receipt, *job.Request)
	}
}

func refuseDirective(response *contract.CallbackResponse, receipt *contract.LifecycleReceipt) {
	if response == nil {
		return
	}
	if directive, _ := response.Directive(); directive != nil { // an invalid one is no more use
		receipt.Degrade(contract.Warning{Code: session.DirectiveRefused, Message: fmt.Sprintf("%s was refused: an observer can direct nothing", directive.Action)})
	}
}
