package host

import (
	"errors"
	"fmt"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// ErrUnknownHarness is matched by the error of [Lookup].
var ErrUnknownHarness = errors.New("unknown harness")

// A Harness is one coding harness, such as Claude Code. [Lookup] makes one.
type Harness struct {
	host registry.Host
}

// Lookup returns the harness with an adapter id, such as "claude" or "codex".
// [contract.Wire.Adapters] lists them, with what each can do.
func Lookup(id string) (*Harness, error) {
	host, ok := registry.Lookup(id)
	if !ok {
		return nil, matching{screen.Unknown("harness", id, registry.IDs()), ErrUnknownHarness}
	}
	return &Harness{host}, nil
}

// ID returns the harness's adapter id.
func (h *Harness) ID() string { return h.host.ID }

func (h *Harness) check() error {
	if h.host.ID == "" {
		return errors.New("a Harness must come from Lookup")
	}
	return nil
}

// Pressure reads the end of the transcript at path, as "lifeloop telemetry
// snapshot" does. A figure that is not known to be right is left unset, and a file
// that shows none is no error.
//
// The error matches [contract.ErrUnreadable] if the file cannot be opened, or if the
// harness's records are seen to have a new form. It matches [errors.ErrUnsupported]
// for a harness that tells its figures only to hooks, where they come as
// [contract.Facts.Pressure].
func (h *Harness) Pressure(path string) (*contract.PressureObservation, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	adapter := h.host.Adapter()
	if adapter.Read == nil {
		return nil, fmt.Errorf("%w: %s has no transcript to read", errors.ErrUnsupported, h.ID())
	}
	reading, err := native.Snapshot(adapter, path)
	if err != nil {
		return nil, err
	}
	if reading.Fault != nil {
		return nil, fmt.Errorf("%w: %s is in a form that this Lifeloop does not understand: %w", contract.ErrUnreadable, path, reading.Fault)
	}
	return reading.Usage.Observation(native.ManifestOf(h.ID(), contract.WireV02)(), time.Now()), nil
}

// matching is an error that also matches a kind, with no change to its text.
type matching struct {
	error
	kind error
}

func (m matching) Unwrap() []error { return []error{m.error, m.kind} }
