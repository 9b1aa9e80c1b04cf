package host

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// A Client is what a host asks about events. Profile and Call are required.
type Client struct {
	// Profile gives the client's id, wire version, events, powers and deadline. It
	// needs only ID and Events, and its command is not run. To run that, set Call to
	// the method of a callback.Command whose Dir is the project's root.
	Profile *profiles.Profile

	// Call is given each event that the profile lists, in order, but never
	// receipt.emitted. A nil response only observes. An error or a panic gives a
	// failed receipt. Call must return when its context ends.
	Call func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error)

	// Project is the project's root, as requests tell it. A relative one starts from
	// the working folder. The default is the root that the harness names, or else
	// that of the git work tree around the session's folder.
	Project string
}

// An Answer is what has come of a [Call].
type Answer struct {
	// Output is for the harness, to be printed just as it is. It is often empty.
	Output []byte
	// Receipts say what became of each event, payload and directive, once Output
	// has been printed. They are unnumbered.
	Receipts []contract.LifecycleReceipt
	// States are to be stored before Output is printed, or a continue could loop.
	States States
}

// Answer asks a client about the call's events, and renders what it returns.
// State is the session's, or nil at its first call.
//
// Nothing is sent that is past the harness's cap, that the hook has no channel
// for, or that the profile does not allow: its receipt says why. Standing context
// that the model has lost is sent again. The user is told of a client's failure
// at the next hook that can show a notice.
//
// A failure of the client is no error, but a receipt. The error is for a Call or a
// Client that is not valid, or for a fault in this package. It matches
// [errors.ErrUnsupported] for a profile that only the lifeloop command can run: an
// observer, or one of Claude Code hooks.
//
// Answer keeps nothing: a second one for the same call and state asks the client
// again, but with the state that the first returned it may be dropped as a repeat,
// with no receipt. A call that is never answered needs no cleaning up.
func (c *Call) Answer(ctx context.Context, client Client, state []byte) (*Answer, error) {
	if err := client.check(); err != nil {
		return nil, err
	}
	timeout := c.input.Spec.ClientTimeout(client.Profile.Timeout())
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, native.LateError(timeout))
	defer cancel()
	return c.answer(ctx, client, state)
}

func (c Client) check() error {
	if c.Profile == nil || c.Call == nil {
		return errors.New("a Client needs a Profile and a Call")
	}
	profile := *c.Profile
	if profile.Observes() || profile.Protocol == profiles.ProtocolClaude {
		return fmt.Errorf("%w: profile %s is an observer or names Claude Code hooks; run it with the lifeloop command", errors.ErrUnsupported, profile.ID)
	}
	if profile.SchemaVersion == "" {
		profile.SchemaVersion = profiles.SchemaVersion
	}
	if profile.File == "" && len(profile.Command) == 0 {
		profile.Command = []string{"Client.Call"}
	}
	if err := profile.Validate(); err != nil {
		return fmt.Errorf("the client's profile: %w", err)
	}
	return nil
}

func (c *Call) answer(ctx context.Context, client Client, state []byte) (answer *Answer, err error) {
	if c.adapter == nil {
		return nil, errors.New("a Call must come from Harness.Decode")
	}
	defer func() {
		// An escaped panic exits 2, which harnesses read as "block".
		if cause := recover(); cause != nil {
			answer, err = nil, fmt.Errorf("internal error: %v; please report it", cause)
		}
	}()
	in, profile := &c.input, client.Profile
	if in.SelfTest {
		return &Answer{}, nil
	}
	asked := c.reach(client)
	if why, foreign := in.Foreign(); foreign {
		route := asked.Router()
		receipt := route.NewReceipt(asked.Request(native.NoEvent, contract.Facts{}))
		receipt.Status, receipt.Warnings = contract.StatusSkipped, []contract.Warning{why}
		return &Answer{Receipts: []contract.LifecycleReceipt{receipt}}, nil
	}

	memory, log := recall(state), in.StatTranscript()
	sources := session.Sources{
		Read: func(known session.Position) session.Reading {
			reading, _ := log.Read(known) // it then shows nothing
			return reading
		},
		History: c.adapter.HistoryOf(in.Call),
		Kept:    func() session.Kept { return memory.Context },
	}
	summary := &native.Summary{Input: in, ProfileID: profile.ID, Shelf: memory.Shelf}
	if session.WantsSummary(profile) {
		_ = summary.Hold() // this shelf cannot fail
		sources.Summary = func() string {
			text, _ := summary.Take() // the event is worth raising without one
			return text
		}
	}

	plan := memory.state.Step(in.Describe(profile, profile.Path, time.Now(), log), sources)
	draft := session.NewDraft(plan, asked, !memory.newer)
	draft.Compose(ctx)
	draft.Report(ctx, memory.faults...)
	if draft.HasNotices() {
		memory.state.TakeNotices(draft)
	}
	answer = &Answer{Output: native.Render(c.adapter, in.Spec.Name, draft.Close())}
	draft.Written(nil)

	if session.WantsSummary(profile) {
		summary.Clear(draft)
	}
	memory.settle(draft)
	answer.States = memory.states(in)
	for _, receipt := range draft.Receipts() {
		answer.Receipts = append(answer.Receipts, receipt.LifecycleReceipt)
	}
	return answer, nil
}

// A reached client implements [session.Client] for one call.
type reached struct {
	native.Requests
	client Client
}

func (c *Call) reach(client Client) *reached {
	root, wire := client.Project, client.Profile.Speaks()
	if root == "" {
		// The profile is loaded, so it counts as one that an absolute path names.
		entry, _ := filepath.Abs(client.Profile.Path)
		root = c.input.ProjectRoot(entry)
	} else if whole, err := filepath.Abs(root); err == nil {
		root = whole
	}
	return &reached{native.Requests{Input: &c.input, Wire: wire, Manifest: native.ManifestOf(c.adapter.ID, wire), Root: root}, client}
}

func (r *reached) Router() router.Router {
	profile := r.client.Profile
	return router.Router{ClientID: profile.ID, Needs: profile.Requires, Call: r.call, Manifest: r.Manifest(), Now: time.Now}
}

// call lets no panic escape, since its exit code would block the user's turn.
func (r *reached) call(ctx context.Context, envelope *contract.DispatchEnvelope) (response *contract.CallbackResponse, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &router.Error{Class: contract.FailureInternalError, Err: fmt.Errorf("the client panicked: %v", cause)}
		}
	}()
	response, err = r.client.Call(ctx, envelope)
	if err != nil && errors.Is(err, ctx.Err()) && !errors.Is(err, context.Cause(ctx)) {
		err = context.Cause(ctx) // which says what to do
	}
	return response, err
}
