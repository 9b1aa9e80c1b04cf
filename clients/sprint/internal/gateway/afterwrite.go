package gateway

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/shell"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/store"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

const afterWriteTimeout = time.Minute

// Owed returns how many runs of the after-write command are still to come.
func (g *Gateway) Owed(state machine.State) (int, error) {
	if state.Project.Intents == 0 {
		return 0, nil
	}
	progress, err := g.Store.Progress()
	return max(0, state.Project.Intents-progress.Done), err
}

// startAfterWrite leaves the command to another process, so that it cannot hold
// up this one. If that fails the intent stays: the status shows it, and the
// next transition or heartbeat tries again.
func (g *Gateway) startAfterWrite(state machine.State) {
	if owed, _ := g.Owed(state); owed == 0 {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = process.Detach("", self, "-C", g.Root, "after-write", "--background")
	}
}

// RunAfterWrite runs the after-write command until none is owed. If another
// process is at it, this one waits so long for it and then leaves the work to it.
func (g *Gateway) RunAfterWrite(ctx context.Context, wait time.Duration) error {
	for {
		waiting, cancel := context.WithTimeout(ctx, wait)
		err := g.Store.RunIntents(waiting, func(record store.Record) error { return g.runIntent(ctx, record) })
		cancel()
		if err != nil {
			return err
		}
		// A transition may have come, and its own runner gone, while the lock was held.
		state, err := g.Store.State()
		if err != nil {
			return err
		}
		if owed, err := g.Owed(state); owed == 0 || err != nil {
			return err
		}
	}
}

func (g *Gateway) runIntent(ctx context.Context, record store.Record) error {
	output, code, err := shell.Command{
		Line: record.AfterWrite, Dir: g.Root, Stdin: record.Line(), Timeout: afterWriteTimeout,
	}.Run(ctx)
	if err == nil && code != 0 {
		err = fmt.Errorf("exit %d, with the output %.200q", code, clientkit.Redact(string(output)))
	}
	return err
}
