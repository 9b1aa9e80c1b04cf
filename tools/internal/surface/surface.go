// Package surface compares what a module promises in a baseline and in the
// working tree. Each side is observed afresh, from its types or by running it,
// and on the same inputs, so no golden file has a say.
package surface

import (
	"context"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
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
	surfaces = append(surfaces, Surface{"commands", commands}, Surface{"exit codes", exitCodes}, Surface{"JSON output", outputShapes})
	if module == "cli" {
		surfaces = append(surfaces, Surface{"rendered hooks", renderedHooks}, Surface{"hook calls", hookCalls},
			Surface{"bridge fields", bridgeFields}, Surface{"ledger", ledgerFormat})
	}
	return surfaces
}

// A Pair is one module in two trees.
type Pair struct {
	Module   string
	Old, New *source.Tree
}

// both observes each side.
func both[T any](p Pair, observe func(*source.Tree) (T, error)) (before, after T, err error) {
	if after, err = observe(p.New); err != nil {
		return before, after, err
	}
	if before, err = observe(p.Old); err != nil {
		err = fmt.Errorf("in the baseline: %w", err)
	}
	return before, after, err
}

// compareFacts observes each side, and compares what it saw.
func compareFacts(p Pair, observe func(*source.Tree) (facts, error)) (Diff, error) {
	before, after, err := both(p, observe)
	if err != nil {
		return Diff{}, err
	}
	return before.diff(after), nil
}
