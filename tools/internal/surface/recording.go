package surface

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	local := func(text string) string { return strings.ReplaceAll(text, replay.Root, filepath.ToSlash(s.dir)) }
	for _, path := range []string{call.Dir, call.Transcript.Path} {
		if below, ok := strings.CutPrefix(path, replay.Root+"/"); path != "" && (!ok || !filepath.IsLocal(below)) {
			return nil, nil, fmt.Errorf("a recording names the path %q, which is not below %s", path, replay.Root)
		}
	}
	s.env = append([]string{}, s.env...)
	for name, value := range call.Env {
		s.env = append(s.env, name+"="+local(value))
	}
	s.workDir = local(call.Dir)
	err := os.MkdirAll(s.workDir, 0o700)
	if len(call.Transcript.Added) > 0 {
		text, _ := os.ReadFile(local(call.Transcript.Path)) // at first there is none
		lines := bytes.NewBuffer(text)
		for _, record := range call.Transcript.Added {
			err = errors.Join(err, json.Compact(lines, record), lines.WriteByte('\n'))
		}
		err = errors.Join(err, os.WriteFile(local(call.Transcript.Path), lines.Bytes(), 0o600))
	}
	return &s, []byte(local(string(call.Input))), err
}
