package hook

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// serve takes a call through every step.
func (c *call) serve() {
	defer c.prepare()()
	wanted, release := untilStopped()
	defer release()
	ctx, cancel := context.WithDeadlineCause(wanted, c.deadline, lateError(c.input.hook.ClientTimeout(c.profile.Timeout())))
	defer cancel()
	if c.input.hook.Races {
		defer c.takeTurn(ctx)()
	}
	log, store, client := statTranscript(c), &stateStore{call: c}, newClient(c)

	sources := session.Sources{Read: log.read, History: c.Adapter.HistoryOf(c.input.Call), Kept: sync.OnceValue(store.loadKept)}
	summary := &summaryShelf{stateStore: store}
	if session.WantsSummary(c.profile) {
		summary.hold()
		sources.Summary = summary.take
	}
	plan := store.step(c.describe(log), sources)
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
	summary.clear(draft)
	store.settle(draft)
	draft.Report(ctx, store.takeFaults()...)

	receipts := &recorder{call: c, injected: answer.Context, transcriptSize: log.size}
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

// describe puts the call in the terms of the rules.
func (c *call) describe(log transcript) session.Call {
	channel := c.Adapter.Channel(c.input.hook)
	channel.Refusal = c.input.Refusal
	// A bridge that reports no history has no use for marks, and keeps its old answer.
	channel.Bridged = channel.Bridged && c.input.History != nil
	if c.input.Limit != nil {
		channel.Limit, channel.NoteLimit = *c.input.Limit, channel.Limit.Max
	}
	return session.Call{
		Profile: c.profile, Channel: channel, Signals: c.input.Signals,
		Input: c.input.digest, Entry: c.Profile, At: c.started,
		Subagent: c.input.Subagent, Transcript: c.input.Transcript,
		HasTranscript: log.exists, TranscriptSize: log.size, EventsInTranscript: c.Adapter.ReadsEvents,
		Usage: c.input.Usage, UsageFrame: c.input.UsageFrame, PressurePct: c.Adapter.PressurePct,
	}
}

// write gives the harness its answer, unless the harness has stopped the hook.
func (c *call) write(answer session.Answer, stopped error) error {
	output := c.Adapter.Render(c.input.hook.Name, answer)
	c.trace.log("answer", "bytes", len(output), "context_bytes", len(answer.Context), "notice", answer.Notice != "", "directive", answer.Directive != nil)
	if len(output) == 0 {
		return nil
	}
	if stopped != nil {
		return stopped
	}
	survivePipeClose()
	_, err := c.Out.Write(pastCodePages(output))
	return err
}

// A lateError is the deadline that a client missed.
type lateError time.Duration

func (e lateError) Error() string {
	return fmt.Sprintf("no answer within %v; raise the profile's timeout_ms, or make the client faster", time.Duration(e))
}

func (lateError) Unwrap() error { return context.DeadlineExceeded }
