// Package gateway is the one way to a sprint's state, for the command line,
// the MCP server and Lifeloop's events alike. It makes the observations that an
// operation needs, so that no caller's word stands in for them, and commits it.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/store"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// ClientID is the profile's id, and names the state folder.
const ClientID = "sprint"

// A Gateway serves the sprints of one git work tree.
type Gateway struct {
	Root  string
	Store *store.Store
	// visited is another work tree, if the agent has moved to one.
	visited string
}

// Open returns the gateway of the work tree that encloses dir.
func Open(dir string) (*Gateway, error) {
	root, _ := clientkit.Locate(dir)
	stateDir, err := clientkit.Dir(ClientID, root)
	if err != nil {
		return nil, err
	}
	return &Gateway{Root: root, Store: store.Open(stateDir)}, nil
}

// A Request is an operation as its actor can state it.
type Request struct {
	machine.Op
	// PacketFile is what FREEZE and REVISE read; the default is [packet.DefaultFile].
	PacketFile string
	// Manual holds what a person saw of manual predicates, by their ids.
	Manual map[string]Observation
	// Within is the time that a hook has for a CHECK; 0 is no limit.
	Within time.Duration
	// JustChecked lets a VERIFY take the results of the CHECK before it, if the
	// work tree has held still.
	JustChecked bool
}

// A Result is the state after a request. Changed is false for a repeat.
type Result struct {
	machine.State
	Changed bool
}

// Do carries out a request. A refusal is a [*machine.Refusal].
func (g *Gateway) Do(ctx context.Context, request Request) (Result, error) {
	if err := machine.Permit(request.Kind, request.Actor); err != nil {
		return Result{}, err
	}
	observer := &observer{gateway: g, request: request}
	defer observer.close()
	op, err := observer.observe(ctx)
	if err != nil {
		return Result{}, err
	}
	state, changed, err := g.Store.Commit(ctx, op, observer.attachments)
	if err != nil {
		return Result{}, err
	}
	if changed || op.Kind == machine.Heartbeat {
		g.startAfterWrite(state)
	}
	return Result{state, changed}, nil
}

// Strays returns the paths outside the write boundary that differ from the baseline.
func (g *Gateway) Strays(ctx context.Context, state machine.State) ([]string, error) {
	observer := &observer{gateway: g, state: state}
	defer observer.close()
	_, changed, err := observer.changes(ctx, state.Baseline)
	if err != nil {
		return nil, err
	}
	elsewhere, err := g.visitedChanges(ctx)
	return g.outside(state, slices.Compact(slices.Sorted(slices.Values(append(changed, elsewhere...))))), err
}

func (g *Gateway) outside(state machine.State, changed []string) []string {
	return machine.Abridge(g.work(state, state.Frozen.Outside(changed)))
}

// EvidencePath returns the file that holds a sprint's diff or output with a digest.
func (g *Gateway) EvidencePath(sprint int, digest string) string {
	return evidencePath(g.Store.SprintDir(sprint), digest)
}

func evidencePath(sprintDir, digest string) string {
	return filepath.Join(sprintDir, "evidence", strings.TrimPrefix(digest, "sha256:"))
}

// PacketPath returns file, or else the default packet's path.
func (g *Gateway) PacketPath(file string) string {
	if file == "" {
		return filepath.Join(g.Root, packet.DefaultFile)
	}
	return file
}

// relative returns a file's path as git names it, or "" if it is not in the work tree.
func (g *Gateway) relative(file string) string {
	abs, err := filepath.Abs(file)
	if name, inside := nameIn(g.Root, reached(abs)[0]); err == nil && inside {
		return name
	}
	return ""
}

func makeScratch() (string, error) {
	dir, err := os.MkdirTemp("", "lifeloop-sprint-")
	if err != nil {
		return "", fmt.Errorf("make a scratch folder: %w", err)
	}
	// The temporary folder may lie in the work tree.
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return "", fmt.Errorf("make a scratch folder: %w", errors.Join(err, os.RemoveAll(dir)))
	}
	return filepath.Abs(dir)
}
