// Package replay reads the corpus's sessions and gives them to the built
// binaries. It reads them as plain JSON, as any outsider would.
package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// A Session is the hook calls of one harness, as the corpus has them.
type Session struct {
	Host string `json:"adapter_id"`
	// Version is empty if the session was constructed.
	Version string `json:"harness_version"`
	Steps   []Step `json:"steps"`
}

// A Step is one thing that the user did.
type Step struct {
	Name  string `json:"name"`
	Calls []Call `json:"calls"`
	// Inputs names the files that a constructed session's Calls come from.
	Inputs []string `json:"inputs"`
}

// A Call is one call of a hook.
type Call struct {
	Hook       string            `json:"hook"`
	Dir        string            `json:"dir"`
	Env        map[string]string `json:"env"`
	Input      json.RawMessage   `json:"input"`
	Transcript struct {
		Path  string            `json:"path"`
		Added []json.RawMessage `json:"added"`
	} `json:"transcript"`
}

// Calls returns every call, in order.
func (s *Session) Calls() []Call {
	var calls []Call
	for _, step := range s.Steps {
		calls = append(calls, step.Calls...)
	}
	return calls
}

// Load returns a harness's newest evidence, or else its constructed session.
func Load(corpus fs.FS, host string) (*Session, error) {
	name := "constructed/" + host + ".json"
	if files, _ := fs.Glob(corpus, "evidence/"+host+"/*.json"); len(files) > 0 {
		version := func(file string) string { return "v" + strings.TrimSuffix(path.Base(file), ".json") }
		name = slices.MaxFunc(files, func(a, b string) int { return semver.Compare(version(a), version(b)) })
	}
	var session Session
	if _, err := readJSON(corpus, name, &session); err != nil {
		return nil, err
	}
	for i := range session.Steps {
		step := &session.Steps[i]
		for _, name := range step.Inputs {
			var native struct {
				Hook string `json:"hook_event_name"`
			}
			input, err := readJSON(corpus, "constructed/"+name, &native)
			if err != nil {
				return nil, err
			}
			step.Calls = append(step.Calls, Call{Hook: native.Hook, Dir: scratch.Placeholder + "/project", Input: input})
		}
	}
	return &session, nil
}

// LoadAll is [Load] for each harness that has a manifest and a session.
func LoadAll(corpus fs.FS) ([]*Session, error) {
	manifests, _ := fs.Glob(corpus, "manifests/*.json") // the pattern is valid
	var all []*Session
	for _, manifest := range manifests {
		session, err := Load(corpus, strings.TrimSuffix(path.Base(manifest), ".json"))
		if errors.Is(err, fs.ErrNotExist) {
			continue // an adapter may come before its evidence
		} else if err != nil {
			return nil, err
		}
		all = append(all, session)
	}
	if len(all) == 0 {
		return nil, errors.New("the corpus has no recorded session")
	}
	return all, nil
}

func readJSON[T any](corpus fs.FS, name string, into *T) ([]byte, error) {
	data, err := fs.ReadFile(corpus, name)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}
