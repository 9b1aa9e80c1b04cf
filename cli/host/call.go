package host

import (
	"context"
	"io"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// A Call is one native hook call. [Harness.Decode] makes one, and its fields are
// only for reading.
type Call struct {
	// Hook is the harness's name for the hook, such as UserPromptSubmit.
	Hook string
	// SessionID is the key for the session's state. It is the harness's text, so
	// escape it before it names a file. It can be empty in a call that is skipped.
	SessionID string
	// Transcript is the path of the session's log, if the harness tells it.
	Transcript string

	adapter *harness.Adapter
	input   native.Input
}

// Decode reads one hook call: a JSON object of up to 64 MiB, in UTF-8 or as its
// byte order mark says. It does not wait for r to end, and may read past the object.
// If r stalls for 1.5 seconds Decode gives up, and leaves that Read pending.
//
// The input is that of the hooks which [Harness.Preview] installs. Where a harness
// has plugins in place of command hooks, that is what the rendered plugin sends,
// and not the harness's own event. Where it has two forms of hook, it is the one
// with Claude Code's names.
//
// Bad input matches [contract.ErrUnreadable]. A hook that this package does not
// know is no error, nor is a call that is another harness's, by its input or by
// this process's environment. Such a call is skipped: it has no events, and the
// receipt from [Call.Answer] says why.
func (h *Harness) Decode(r io.Reader) (*Call, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	adapter := h.host.Adapter()
	input, err := native.Read(r, adapter)
	if err != nil {
		return nil, matching{err, contract.ErrUnreadable}
	}
	return &Call{Hook: input.Hook, SessionID: input.SessionID, Transcript: input.Transcript, adapter: adapter, input: input}, nil
}

// Events returns the lifecycle events that the call stands for, in order, as
// lifeloop.v0.4 requests. [contract.CallbackRequest.Facts] gives the facts of each.
// State is the session's, or nil at its first call.
//
// It is for a host that only watches. One that answers is given the same events
// by [Call.Answer], and needs only that. Events has no deadline, and its project
// is the default of [Client.Project]. The error is for a Call that is not valid, or
// for a fault in this package.
func (c *Call) Events(state []byte) ([]contract.CallbackRequest, States, error) {
	var events []contract.CallbackRequest
	watcher := Client{
		Profile: &profiles.Profile{ID: "host", Wire: contract.WireV04, Events: contract.WireV04.Events()},
		Call: func(_ context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			events = append(events, envelope.Request)
			return contract.NewResponse(), nil
		},
	}
	answer, err := c.answer(context.Background(), watcher, state)
	if err != nil {
		return nil, nil, err
	}
	return events, answer.States, nil
}
