package surface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/tools/internal/replay"
)

const hangLimit = 2 * time.Minute

// A sandbox is a made-up home and project. Its PATH holds only the module's
// own programs, so that no command finds a real harness.
type sandbox struct {
	bin          *bin
	dir, workDir string
	env          []string
}

func newSandbox(b *bin) (*sandbox, error) {
	dir, err := os.MkdirTemp(b.tree.Scratch, "sandbox")
	if err != nil {
		return nil, err
	}
	s := &sandbox{bin: b, dir: dir, workDir: filepath.Join(dir, "project")}
	s.env = []string{"HOME=" + s.path("home"), "TMPDIR=" + s.path("tmp"), "LIFELOOP_STATE_DIR=" + s.path("state")}
	// With a .git of its own, the project is never taken for part of another.
	return s, errors.Join(os.Mkdir(s.path("home"), 0o700), os.Mkdir(s.path("tmp"), 0o700), os.MkdirAll(s.path("project/.git"), 0o700))
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

// A run is what one process did.
type run struct {
	exit           int
	stdout, stderr string
	readStdin      bool
}

// run starts one of the module's programs in the project.
func (s *sandbox) run(ctx context.Context, input []byte, argv ...string) (run, error) {
	// A file's offset shows afterwards whether the program read it.
	if err := os.WriteFile(s.path("stdin"), input, 0o600); err != nil {
		return run{}, err
	}
	stdin, err := os.Open(s.path("stdin"))
	if err != nil {
		return run{}, err
	}
	defer stdin.Close()

	ctx, cancel := context.WithTimeoutCause(ctx, hangLimit, fmt.Errorf("it was still running after %s", hangLimit))
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, s.bin.program(argv[0]), argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.workDir, append([]string{"PATH=" + s.bin.dir}, s.env...), hangLimit
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	err = cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !exited {
		return run{}, fmt.Errorf("%s: %w", strings.Join(argv, " "), cmp.Or(context.Cause(ctx), err))
	}
	offset, err := stdin.Seek(0, io.SeekCurrent)
	neutral := strings.NewReplacer(s.dir, replay.Root, s.bin.dir, replay.Root+"/bin")
	return run{cmd.ProcessState.ExitCode(), neutral.Replace(stdout.String()), neutral.Replace(stderr.String()), offset > 0}, err
}
