// Package scratch builds the programs, and makes the throwaway home and project
// in which every tool and test runs them.
package scratch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// StateDirVariable names Lifeloop's state folder in the environment.
const StateDirVariable = "LIFELOOP_STATE_DIR"

// Placeholder stands for a space's Root in the corpus.
const Placeholder = "/sandbox"

// A Space is a home, a state folder and a project, with a clean environment.
// The project is a git work tree, so it never joins one that holds Root.
type Space struct {
	// Root holds Project and State. State does not exist at first.
	Root, Project, State string
	// Env is the whole environment of each command.
	Env []string

	programs []string // the folders on PATH
}

// New makes a space below parent, whose PATH is made of the elements of path.
func New(ctx context.Context, parent string, path ...string) (*Space, error) {
	root, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	// Programs report paths with their links resolved.
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	list := strings.Join(path, string(os.PathListSeparator))
	s := &Space{Root: root, programs: filepath.SplitList(list)}
	s.Project, s.State = s.Path("project"), s.Path("state")
	home, temp := s.Path("home"), s.Path("tmp")
	s.Env = []string{
		"PATH=" + list, "HOME=" + home, "TMPDIR=" + temp, StateDirVariable + "=" + s.State,
		"TZ=UTC", "GIT_CONFIG_NOSYSTEM=1",
	}
	if err := errors.Join(os.Mkdir(home, 0o700), os.Mkdir(temp, 0o700)); err != nil {
		return nil, err
	}
	git := exec.CommandContext(ctx, "git", "-c", "init.defaultBranch=main", "init", "--quiet", "--template=", s.Project)
	git.Env = s.Env
	_, err = Output(git)
	return s, err
}

// Build compiles lifeloop and the named clients into dir, as they are released.
// The working folder must be in the workspace.
func Build(ctx context.Context, dir string, clients ...string) error {
	const prefix = "github.com/lifeloop-dev/lifeloop/"
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", dir+string(os.PathSeparator), prefix+"cli/cmd/lifeloop")
	for _, client := range clients {
		cmd.Args = append(cmd.Args, prefix+"clients/"+client+"/cmd/lifeloop-"+client)
	}
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := Output(cmd)
	return err
}

// Path returns the absolute path of a slash-separated path below Root.
func (s *Space) Path(name string) string { return filepath.Join(s.Root, filepath.FromSlash(name)) }

// Write writes a file in the project.
func (s *Space) Write(name, text string) error {
	path := s.Path("project/" + name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Neutral writes Root in text as [Placeholder].
func (s *Space) Neutral(text string) string {
	return strings.ReplaceAll(text, filepath.ToSlash(s.Root), Placeholder)
}

// Command prepares a run in the project. A program that is not given by its
// absolute path comes from the space's PATH, never from this process's.
func (s *Space) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	path, err := s.lookPath(program)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.Err = s.Project, slices.Clone(s.Env), err
	return cmd
}

func (s *Space) lookPath(program string) (string, error) {
	if filepath.IsAbs(program) {
		return program, nil
	}
	for _, dir := range s.programs {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	return program, &exec.Error{Name: program, Err: exec.ErrNotFound}
}

// Run runs a program in the project, and returns its stdout.
func (s *Space) Run(ctx context.Context, stdin, program string, args ...string) (string, error) {
	cmd := s.Command(ctx, program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Output(cmd)
}

const hangLimit = 2 * time.Minute

// A Result is what a program printed, and its exit code.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a program that may fail. The error is for one that did not start or
// did not end.
func (s *Space) Try(ctx context.Context, stdin io.Reader, program string, args ...string) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, hangLimit, fmt.Errorf("it was still running after %s", hangLimit))
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := s.Command(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, &stdout, &stderr, 10*time.Second
	err := cmd.Run()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}, err
}

// Output runs cmd and returns its stdout, whole. An error carries its stderr.
func Output(cmd *exec.Cmd) (string, error) {
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(exit.Stderr))
	}
	return string(stdout), err
}
