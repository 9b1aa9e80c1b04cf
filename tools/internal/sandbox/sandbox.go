// Package sandbox runs built programs as their user would: from a shell, in a
// made-up home and project.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const hangLimit = 2 * time.Minute

// A Sandbox has a home, a state folder and a project, which is a git work tree.
// Its PATH holds the programs under test and a few utilities, so that no command
// finds a real harness.
//
// After the first error its methods do nothing, so a caller can take several
// steps and then look at Err.
type Sandbox struct {
	Root string
	// Env is the whole environment of each command.
	Env []string

	err error
}

// A Fault is a command that failed, or printed what it should not. Any other
// error says nothing of the programs under test.
type Fault struct{ Command, Problem string }

func (f *Fault) Error() string { return f.Command + ": " + f.Problem }

// New makes a sandbox below parent, with the programs in the folders bins.
func New(ctx context.Context, parent string, bins ...string) *Sandbox {
	s := &Sandbox{}
	if s.Root, s.err = os.MkdirTemp(parent, "sandbox"); s.err != nil {
		return s
	}
	s.Root, s.err = filepath.EvalSymlinks(s.Root)
	for _, dir := range []string{"home", "project", "tmp", "utilities"} {
		s.err = cmp.Or(s.err, os.Mkdir(s.Path(dir), 0o700))
	}
	for _, name := range strings.Fields("cat chmod cksum cp git mkdir mv rm rmdir sh tr") {
		program, err := exec.LookPath(name)
		s.err = cmp.Or(s.err, err, os.Symlink(program, s.Path("utilities/"+name)))
	}
	s.Env = []string{
		"PATH=" + strings.Join(append([]string{s.Path("utilities")}, bins...), string(os.PathListSeparator)),
		"HOME=" + s.Path("home"), "TMPDIR=" + s.Path("tmp"), "LIFELOOP_STATE_DIR=" + s.Path("state"),
	}
	s.err = cmp.Or(s.err, exec.CommandContext(ctx, "git", "init", "--quiet", "--template=", s.Path("project")).Run())
	return s
}

// Err returns the first error.
func (s *Sandbox) Err() error { return s.err }

// Path returns the absolute path of a slash-separated path in the sandbox.
func (s *Sandbox) Path(name string) string { return filepath.Join(s.Root, filepath.FromSlash(name)) }

// Write writes a file in the project.
func (s *Sandbox) Write(name, text string) {
	if s.err == nil {
		path := s.Path("project/" + name)
		s.err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
}

// Try runs a command line in the project, and returns its output and exit code.
func (s *Sandbox) Try(ctx context.Context, input, line string) (stdout, stderr string, code int) {
	if s.err != nil {
		return "", "", -1
	}
	ctx, cancel := context.WithTimeout(ctx, hangLimit)
	defer cancel()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.Path("project"), s.Env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errOut
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !exited {
		s.err = fmt.Errorf("%s: %w", line, cmp.Or(ctx.Err(), err))
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// Run runs a command line that must succeed, and returns what it printed.
func (s *Sandbox) Run(ctx context.Context, input, line string) string {
	stdout, stderr, code := s.Try(ctx, input, line)
	s.Want(code == 0, line, "exited %d: %s", code, strings.TrimSpace(cmp.Or(stderr, stdout)))
	return stdout
}

// RunJSON is Run for a command that prints one JSON value.
func (s *Sandbox) RunJSON(ctx context.Context, input, line string, value any) {
	err := json.Unmarshal([]byte(s.Run(ctx, input, line)), value)
	s.Want(err == nil, line, "did not print the expected JSON: %v", err)
}

// Receipts returns every receipt in the ledger.
func (s *Sandbox) Receipts(ctx context.Context) []contract.LifecycleReceipt {
	const list = "lifeloop receipt list --all --json"
	var receipts []contract.LifecycleReceipt
	for line := range strings.Lines(s.Run(ctx, "", list)) {
		var receipt contract.LifecycleReceipt
		err := json.Unmarshal([]byte(line), &receipt)
		s.Want(err == nil, list, "printed a line that is no receipt: %v", err)
		receipts = append(receipts, receipt)
	}
	return receipts
}

// Want records a Fault unless ok.
func (s *Sandbox) Want(ok bool, command, format string, args ...any) {
	if s.err == nil && !ok {
		s.err = &Fault{command, fmt.Sprintf(format, args...)}
	}
}
