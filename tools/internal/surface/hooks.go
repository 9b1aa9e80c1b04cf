package surface

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// hookCalls replays the baseline's recorded sessions through both sides, as
// the hooks and bridges that are already installed would.
func hookCalls(ctx context.Context, p Pair) (Diff, error) {
	recorded, err := recordings(p.Old)
	if err != nil {
		return Diff{}, err
	}
	return compareFacts(p, func(t *source.Tree) (facts, error) {
		seen := facts{}
		for _, r := range recorded {
			box, err := newProject(ctx, t, p.Module)
			if err != nil {
				return nil, err
			}
			known := len(seen)
			if err := box.replay(ctx, r, 0, len(r.calls), seen); err != nil {
				return nil, err
			}
			if t == p.Old && len(seen)-known <= len(r.calls) {
				return nil, errors.New("the recording of " + r.host + " " + r.version + " never reached the client")
			}
		}
		return seen, nil
	})
}

// bridgeFields compares the fields that are read from a bridge and written to
// it, with those that no recording holds.
func bridgeFields(ctx context.Context, p Pair) (Diff, error) {
	return compareEncoded(ctx, p, "bridge", embedsBridge)
}

var clientText = regexp.MustCompile(`said at [a-z_.]+`)

func (f facts) addHookCall(name string, ran run, heard []byte) {
	f[name] = fmt.Sprint("exit code ", ran.exit)
	answers, _ := shape.Parse([]byte(ran.stdout)) // what is not JSON has no shape
	for _, answer := range answers {
		shape.Walk("", answer, func(path string, value any) {
			// A notice is for people, so only the places of the client's text are kept.
			if text, ok := value.(string); ok {
				for _, said := range clientText.FindAllString(text, -1) {
					f[at(name+" answer", path)+" with what the client "+said] = ""
				}
			}
		})
	}
	envelopes, _ := shape.Parse(heard)
	for _, envelope := range envelopes {
		event, version := "", ""
		shape.Walk("", envelope, func(path string, value any) {
			switch path {
			case ".request.event":
				event = fmt.Sprint(value)
			case ".schema_version":
				version = fmt.Sprint(value)
			}
		})
		f.addValue(name+" event "+event, envelope)
		f[name+" event "+event] = version
	}
}
