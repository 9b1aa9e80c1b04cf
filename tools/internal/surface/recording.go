package surface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/replay"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// A recording is the hook calls that a real harness, or its bridge, once made.
type recording struct {
	host, version string
	calls         []replay.Call
}

// recordings returns the newest session of each harness in a tree's corpus.
func recordings(t *source.Tree) ([]recording, error) {
	corpus := os.DirFS(t.Path("fixtures/corpus"))
	manifests, _ := fs.Glob(corpus, "manifests/*.json") // the pattern is valid
	var all []recording
	for _, manifest := range manifests {
		host := strings.TrimSuffix(filepath.Base(manifest), ".json")
		session, err := replay.Load(corpus, host)
		if errors.Is(err, fs.ErrNotExist) {
			continue // an adapter may come before its evidence
		} else if err != nil {
			return nil, err
		}
		r := recording{host: host, version: cmp.Or(session.Version, "constructed")}
		for _, step := range session.Steps {
			r.calls = append(r.calls, step.Calls...)
		}
		all = append(all, r)
	}
	if len(all) == 0 {
		return nil, errors.New("the baseline's corpus has no recorded session")
	}
	return all, nil
}

// replay makes calls from and up to to, and records what the harness and the
// client were given at each.
func (s *sandbox) replay(ctx context.Context, r recording, from, to int, seen facts) error {
	for i := from; i < to; i++ {
		call := r.calls[i]
		staged, input, err := s.stage(call)
		if err != nil {
			return err
		}
		ran, err := staged.run(ctx, input, "lifeloop", "hook", "--host", r.host, "--profile", s.path("project/"+profileFile))
		if err != nil {
			return err
		}
		heard, err := os.ReadFile(s.path(heardFile))
		if err == nil {
			err = os.Remove(s.path(heardFile))
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		seen.addHookCall(fmt.Sprintf("lifeloop hook --host %s (%s, call %d, %s)", r.host, r.version, i+1, call.Hook), ran, heard)
	}
	return nil
}

// stage writes a call's transcript, and returns the sandbox and the input as
// the harness gave them.
func (s sandbox) stage(call replay.Call) (*sandbox, []byte, error) {
	staged, err := call.Stage(s.dir)
	s.env, s.workDir = slices.Concat(s.env, staged.Env), staged.Dir
	return &s, []byte(staged.Input), err
}
