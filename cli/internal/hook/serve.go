package hook

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// serve takes a call through every step.
func (c *call) serve() {
	defer c.prepare()()
	wanted, release := c.untilStopped()
	defer release()
	ctx, cancel := context.WithDeadlineCause(wanted, c.deadline, native.LateError(c.input.Spec.ClientTimeout(c.profile.Timeout())))
	defer cancel()
	if c.input.Spec.Races {
		defer c.takeTurn(ctx)()
	}
	log, store, client := c.input.StatTranscript(), &stateStore{call: c}, newClient(c)

	sources := c.sources(log, store)
	var summary *native.Summary
	if session.WantsSummary(c.profile) {
		summary = &native.Summary{Input: &c.input, ProfileID: c.profile.ID, Shelf: store.folder()}
		if err := summary.Hold(); err != nil {
			store.fail(err)
		}
		sources.Summary = func() string {
			text, err := summary.Take()
			c.trace.log("summary", "bytes", len(text), "error", err)
			return text
		}
	}
	plan := store.step(c.input.Describe(c.profile, c.Profile, c.started, log), sources)
	for _, event := range plan.Events {
		c.trace.log("event", "name", event.Name, "subscribed", c.profile.Subscribes(event.Name))
	}

	draft := session.NewDraft(plan, client, !store.broken)
	draft.Compose(ctx)
	draft.Report(ctx, store.takeFaults()...)

	draft.Postponed(c.enqueue)
	store.takeNotices(draft)
	answer := draft.Close()
	draft.Written(c.write(answer, context.Cause(wanted)))

	store.keep(draft)
	if summary != nil {
		summary.Clear(draft)
	}
	store.settle(draft)
	draft.Report(ctx, store.takeFaults()...)

	receipts := &recorder{call: c, injected: answer.Context, transcriptSize: log.Size}
	receipts.drain(ctx, draft)
	store.settle(draft) // recording can lose receipts, and raise notices
	draft.Postponed(c.enqueue)
	client.tellOfReceipts(ctx, draft, receipts.recorded)
}

// takeTurn waits for a call that races this one, or both would send the standing
// context. It leaves the client a quarter of its time, and then goes on regardless.
func (c *call) takeTurn(ctx context.Context) (release func()) {
	ctx, cancel := context.WithTimeout(ctx, time.Until(c.deadline)*3/4)
	defer cancel()
	release, err := c.Store.Session(c.Adapter.ID, c.input.SessionID).TakeTurn(ctx, c.profile.ID)
	c.trace.log("turn", "error", err)
	if err != nil {
		return func() {}
	}
	return release
}

// sources returns what the rules may have to read.
func (c *call) sources(log native.Transcript, store *stateStore) session.Sources {
	read := func(known session.Position) session.Reading {
		reading, err := log.Read(known)
		c.trace.log("context", "usage", reading.Usage, "compaction", reading.Compaction, "error", errors.Join(err, reading.Fault))
		return reading
	}
	return session.Sources{Read: read, History: c.Adapter.HistoryOf(c.input.Call), Kept: sync.OnceValue(store.loadKept)}
}

// write gives the harness its answer, unless the harness has stopped the hook.
func (c *call) write(answer session.Answer, stopped error) error {
	output := native.Render(c.Adapter, c.input.Spec.Name, answer)
	c.trace.log("answer", "bytes", len(output), "context_bytes", len(answer.Context), "notice", answer.Notice != "", "directive", answer.Directive != nil)
	if len(output) == 0 {
		return nil
	}
	if stopped != nil {
		return stopped
	}
	survivePipeClose()
	_, err := c.Out.Write(output)
	return err
}
