// Package hook answers one native hook call. It does the I/O, and leaves the
// rules to package session:
//
//	read → step → ask the client → answer → settle → record
//
// Only a fault in the command line, the profile or the input is an error. Any
// other leaves a receipt and a notice, and the user's turn goes on.
package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// Options are one call's command line and streams.
type Options struct {
	Adapter *harness.Adapter
	Profile string
	Pin     string
	Store   ledger.Store
	// Tidy, if set, is called when a session gets its first receipt.
	Tidy func()

	In       io.Reader
	Out, Err io.Writer
}

// A call is what is known of one hook call before any rule applies. It does not
// change once it is made.
type call struct {
	*Options
	trace    *tracer
	started  time.Time
	manifest func() *contract.AdapterManifest

	input   native.Input
	root    string
	profile *profiles.Profile
	// deadline is the client's.
	deadline time.Time
}

// Run answers the call whose native input is on opts.In.
func Run(opts Options) (err error) {
	started, trace := time.Now(), newTracer(os.Getenv(envvar.Debug))
	var c *call
	defer func() {
		// An escaped panic exits 2, which harnesses read as "block".
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v; please report it, with a trace from %s=FILE", cause, envvar.Debug)
			err = c.refuseIfGuarding(err)
		}
		trace.close(err)
	}()
	trace.log("call", "host", opts.Adapter.ID, "profile", opts.Profile)

	// The input is read even if it will not be used, so the harness's write succeeds.
	in, inputErr := native.Read(opts.In, opts.Adapter)
	if errors.Is(inputErr, native.ErrNoHook) || errors.Is(inputErr, native.ErrNoSession) {
		inputErr = fmt.Errorf("%w; check that --host is the harness that sent it", inputErr)
	}
	if Disabled("all") || in.SelfTest {
		trace.log("no client runs", "self_test", in.SelfTest, envvar.Disable, os.Getenv(envvar.Disable))
		return nil
	}
	trace.log("input", "hook", in.Hook, "session", in.SessionID, "signals", len(in.Signals), "bytes", len(in.Data))

	root := in.ProjectRoot(opts.Profile)
	profile, err := loadProfile(&opts, root)
	trace.log("profile", "id", profile.ID, "root", root)
	if Disabled(profile.ID) {
		trace.log("no client runs", envvar.Disable, os.Getenv(envvar.Disable))
		return inputErr
	}
	c = &call{
		Options: &opts, trace: trace, started: started, manifest: native.ManifestOf(opts.Adapter.ID, profile.Speaks()),
		input: in, root: root, profile: profile,
		deadline: time.Now().Add(in.Spec.ClientTimeout(profile.Timeout())),
	}
	if inputErr != nil {
		return c.refuseIfGuarding(&router.Error{Class: contract.FailureInvalidRequest, Err: inputErr})
	}
	if err != nil {
		return c.refuse(err)
	}
	if !c.skip() {
		c.serve()
	}
	return nil
}

// Disabled reports whether the user's off switch names a profile id, or "all".
func Disabled(id string) bool {
	ids := strings.Fields(strings.ReplaceAll(os.Getenv(envvar.Disable), ",", " "))
	return slices.Contains(ids, id)
}
