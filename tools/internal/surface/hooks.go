package surface

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/replay"
)

// hookCalls replays the baseline's recorded sessions through both sides, as
// the hooks and bridges that are already installed would.
func hookCalls(ctx context.Context, p Pair) (Diff, error) {
	recorded, err := replay.LoadAll(os.DirFS(p.Old.tree.Path("fixtures/corpus")))
	if err != nil {
		return Diff{}, err
	}
	return compareFacts(p, func(s *Side, seen facts) error {
		for _, r := range recorded {
			known := len(seen)
			if err := s.newProject(ctx).replay(ctx, r, seen); err != nil {
				return err
			}
			if s == p.Old && len(seen)-known <= len(r.Calls()) {
				return errors.New("the recording of " + r.Host + " never reached the client")
			}
		}
		return nil
	})
}

// replay records what the harness and the client were given at each call.
func (b *box) replay(ctx context.Context, r *replay.Session, seen facts) error {
	if b.err != nil {
		return b.err
	}
	for i, call := range r.Calls() {
		space, input, err := call.Stage(b.Space)
		staged := box{space, b.side, cmp.Or(err, os.WriteFile(b.Path(heardFile), nil, 0o600))}
		ran := staged.run(ctx, []byte(input), "lifeloop", "hook", "--host", r.Host, "--profile", b.Path("project/"+profileFile))
		heard, err := os.ReadFile(b.Path(heardFile))
		if err := cmp.Or(staged.err, err); err != nil {
			return err
		}
		name := fmt.Sprintf("lifeloop hook --host %s (%s, call %d, %s)", r.Host, cmp.Or(r.Version, "constructed"), i+1, call.Hook)
		seen.addHookCall(name, ran, string(heard))
	}
	return nil
}

var clientText = regexp.MustCompile(`said at [a-z_.]+`)

func (f facts) addHookCall(name string, ran run, heard string) {
	f[name] = fmt.Sprint("exit code ", ran.Code)
	walkJSON(ran.Stdout, func(path string, value any) {
		// A notice is for people, so only the places of the client's text are kept.
		text, _ := value.(string)
		f.addEach(at(name+" answer", path)+" with what the client ", clientText.FindAllString(text, -1))
	})
	for line := range strings.Lines(heard) {
		var envelope struct {
			Version string `json:"schema_version"`
			Request struct{ Event string }
		}
		_ = json.Unmarshal([]byte(line), &envelope) // if it has another form, its event is gone
		subject := name + " event " + envelope.Request.Event
		f.addKinds(subject, line)
		f[subject] = envelope.Version
	}
}
