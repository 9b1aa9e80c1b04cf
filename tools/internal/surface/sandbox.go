package surface

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

const (
	profileFile = "gate.json"
	// heardFile gathers the envelopes that the profile's client was given.
	heardFile = "heard.jsonl"
	// The script uses only builtins, since the box's PATH has no tools. It
	// spells the event's variable out, so that renaming it shows as a break.
	clientScript = `read -r line; printf '%s\n' "$line" >>"$GATE_HEARD"; echo "said at $LIFELOOP_EVENT"`
)

// firstEvents are those that a harness raises, and that every release knows.
var firstEvents = []string{
	"session.starting", "session.started", "frame.opening", "frame.opened", "context.pressure_observed",
	"context.compacted", "frame.ending", "frame.ended", "session.ending", "session.ended",
}

// A box is a scratch space whose PATH holds only one side's programs, so that
// no command finds a real harness.
type box struct {
	*scratch.Space
	side *Side
	// err is the first error, after which nothing is run.
	err error
}

func (s *Side) newBox(ctx context.Context) *box {
	space, err := scratch.New(ctx, s.tree.Scratch, s.Dir)
	return &box{cmp.Or(space, &scratch.Space{}), s, err}
}

// newProject returns a box whose project has a profile, with a text client
// that listens to every event.
func (s *Side) newProject(ctx context.Context) *box {
	b := s.newBox(ctx)
	shell, err := exec.LookPath("sh")
	profile, _ := json.Marshal(map[string]any{ // strings and numbers always encode
		"schema_version": "lifeloop.profile.v1", "id": "gate", "protocol": "text", "timeout_ms": 60_000,
		"command": []string{shell, "-c", clientScript}, "events": firstEvents,
	})
	if b.err == nil {
		b.Env = append(b.Env, "GATE_HEARD="+b.Path(heardFile))
		b.err = errors.Join(err, b.Write(profileFile, string(profile)))
	}
	return b
}

// A run is what one process did.
type run struct {
	scratch.Result
	readStdin bool
}

// run starts one of the side's programs in the project.
func (b *box) run(ctx context.Context, input []byte, argv ...string) run {
	if b.err != nil {
		return run{}
	}
	// A file's offset shows afterwards whether the program read it.
	writeErr := os.WriteFile(b.Path("stdin"), input, 0o600)
	stdin, err := os.Open(b.Path("stdin"))
	if b.err = cmp.Or(writeErr, err); b.err != nil {
		return run{}
	}
	defer stdin.Close()

	ran, err := b.Try(ctx, stdin, b.side.program(argv[0]), argv[1:]...)
	offset, seekErr := stdin.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, seekErr); err != nil {
		b.err = fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	ran.Stdout = strings.NewReplacer(b.Root, scratch.Placeholder, b.side.Dir, scratch.Placeholder+"/bin").Replace(ran.Stdout)
	return run{ran, offset > 0}
}
