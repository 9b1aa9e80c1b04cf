package replay

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// Run makes the call with a profile in the project, and returns the answer.
func (c Call) Run(ctx context.Context, space *scratch.Space, host, profile string) (string, error) {
	staged, input, err := c.Stage(space)
	if err != nil {
		return "", err
	}
	return staged.Run(ctx, input, "lifeloop", "hook", "--host", host, "--profile", space.Path("project/"+profile))
}

// Stage brings the call's transcript up to date. It returns the call's input,
// and a copy of space with the call's folder and variables. The calls of a
// session go in order.
func (c Call) Stage(space *scratch.Space) (staged *scratch.Space, input string, err error) {
	local := strings.NewReplacer(scratch.Placeholder, filepath.ToSlash(space.Root)).Replace
	staged = new(*space)
	staged.Env = slices.Clone(space.Env)
	for name, value := range c.Env {
		staged.Env = append(staged.Env, name+"="+local(value))
	}
	// The root refuses a recording's path that leads out of the space.
	root, err := os.OpenRoot(space.Root)
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	staged.Project = space.Path(below(c.Dir))
	return staged, local(string(c.Input)), errors.Join(root.MkdirAll(below(c.Dir), 0o700), c.growTranscript(root))
}

func below(recorded string) string { return strings.TrimPrefix(recorded, scratch.Placeholder+"/") }

func (c Call) growTranscript(root *os.Root) error {
	if len(c.Transcript.Added) == 0 {
		return nil
	}
	name := below(c.Transcript.Path)
	made := root.MkdirAll(filepath.Dir(name), 0o700)
	file, err := root.OpenFile(name, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return errors.Join(made, err)
	}
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)
	for _, record := range c.Transcript.Added {
		err = errors.Join(err, lines.Encode(record))
	}
	return errors.Join(err, file.Close())
}
