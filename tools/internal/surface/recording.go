package surface

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// A recording is the hook calls that a real harness, or its bridge, once made.
type recording struct {
	host, version string
	calls         []hookCall
}

type hookCall struct {
	Hook, Dir  string
	Env        map[string]string
	Input      json.RawMessage
	Transcript struct {
		Path  string
		Added []json.RawMessage
	}
}

// recordings returns the evidence in a tree's corpus.
func recordings(t *source.Tree) ([]recording, error) {
	var all []recording
	err := eachCorpusFile(t, func(_ string, data []byte) {
		var evidence struct {
			Host    string `json:"adapter_id"`
			Version string `json:"harness_version"`
			Steps   []struct{ Calls []hookCall }
		}
		if json.Unmarshal(data, &evidence) != nil {
			return
		}
		r := recording{host: evidence.Host, version: evidence.Version}
		for _, step := range evidence.Steps {
			r.calls = append(r.calls, step.Calls...)
		}
		if len(r.calls) > 0 {
			all = append(all, r)
		}
	})
	if err == nil && len(all) == 0 {
		err = errors.New("the baseline's corpus has no recorded session")
	}
	return all, err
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
func (s sandbox) stage(call hookCall) (*sandbox, []byte, error) {
	local := func(text string) string { return strings.ReplaceAll(text, neutralRoot, filepath.ToSlash(s.dir)) }
	for _, path := range []string{call.Dir, call.Transcript.Path} {
		if below, ok := strings.CutPrefix(path, neutralRoot+"/"); path != "" && (!ok || !filepath.IsLocal(below)) {
			return nil, nil, fmt.Errorf("a recording names the path %q, which is not below %s", path, neutralRoot)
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
