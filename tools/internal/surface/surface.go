// Package surface compares what a module promises in a baseline and in the
// working tree. Each side is observed afresh, from its types or by running it,
// and on the same inputs, so no golden file has a say.
package surface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// A Surface is one kind of promise.
type Surface struct {
	Name    string
	Compare func(context.Context, Pair) (Diff, error)
}

// Of returns the surfaces of the module in a folder.
func Of(module string) []Surface {
	surfaces := []Surface{{"Go API", goAPI}}
	switch module {
	case "contract":
		return append(surfaces, Surface{"wire format", wireFormat}, Surface{"verdicts", corpusVerdicts})
	case "profiles":
		return append(surfaces, Surface{"profile schema", profileSchema}, Surface{"protocol", protocol})
	case "fixtures":
		return append(surfaces, Surface{"fixtures", fixtureShapes})
	}
	surfaces = append(surfaces, Surface{"commands", commands}, Surface{"exit codes", exitCodes}, jsonTypes("JSON output", "output", prints))
	switch module {
	case "cli":
		return append(surfaces, Surface{"rendered hooks", renderedHooks}, Surface{"hook calls", hookCalls},
			jsonTypes("bridge fields", "bridge", embedsBridge), Surface{"ledger", ledger})
	case "clients/sprint":
		surfaces = append(surfaces, Surface{"MCP tools", mcpTools})
	}
	return append(surfaces, Surface{"stored files", storedFiles})
}

// A Pair is one module in a baseline and in the working tree.
type Pair struct{ Old, New *Side }

// both observes each side.
func both[T any](p Pair, observe func(*Side) (T, error)) (before, after T, err error) {
	if after, err = observe(p.New); err != nil {
		return before, after, err
	}
	if before, err = observe(p.Old); err != nil {
		err = fmt.Errorf("in the baseline: %w", err)
	}
	return before, after, err
}

// compareFacts has observe fill in what it sees of each side, and compares that.
func compareFacts(p Pair, observe func(*Side, facts) error) (Diff, error) {
	before, after, err := both(p, func(s *Side) (facts, error) {
		seen := facts{}
		return seen, observe(s, seen)
	})
	if err != nil || len(before) == 0 {
		return Diff{}, cmp.Or(err, errors.New("the baseline showed nothing to compare"))
	}
	return before.diff(after), nil
}
