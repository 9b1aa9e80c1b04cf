package hook

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/headstart"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// listenAfter spares a quick call the two threads that hearing signals takes.
const listenAfter = 25 * time.Millisecond

// untilStopped returns a context that ends when the harness stops the hook.
// The client has a process group of its own, so a Ctrl-C would not reach it.
func (c *call) untilStopped() (ctx context.Context, release func()) {
	// After a failed turn the harness may be exiting, and stop the hook at once.
	// Later signals are caught too, so that the receipt gets written.
	if slices.ContainsFunc(c.input.Signals, func(s session.Signal) bool { return s.Outcome == contract.OutcomeFailed }) {
		return untilSignalled(context.Background())
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	listen := time.AfterFunc(listenAfter, func() {
		signalled, stop := untilSignalled(ctx)
		defer stop()
		<-signalled.Done()
		cancel(context.Cause(signalled))
	})
	return ctx, func() {
		listen.Stop()
		cancel(nil)
	}
}

func untilSignalled(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// prepare readies the later steps of a call that is likely to reach its client,
// while the state is read and the client runs. The call must wait before it exits.
func (c *call) prepare() (wait func()) {
	if !slices.ContainsFunc(c.input.Spec.Serves, c.profile.Subscribes) {
		return func() {}
	}
	reaped := make(chan struct{})
	headstart.Go(func() {
		c.prepareClient(reaped)
		c.Adapter.Render(c.input.Spec.Name, session.Answer{Context: "text"})
		ledger.Prepare()
	})
	return func() { <-reaped }
}

// prepareClient closes reaped once it has no child process that an exit would orphan.
func (c *call) prepareClient(reaped chan<- struct{}) {
	defer close(reaped)
	c.manifest()
	if c.profile.File != "" {
		return
	}
	// On Linux, package os tests the kernel with a child process at its first use of any.
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Release()
	}
}
