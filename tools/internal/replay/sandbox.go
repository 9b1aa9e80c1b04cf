// Package replay gives the corpus's sessions to the built binaries, in a
// throwaway project. It reads the corpus as plain JSON, as any outsider would.
package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Root stands for the sandbox's folder in the corpus.
const Root = "/sandbox"

// A Sandbox is a project, a home and a state folder with a clean environment.
type Sandbox struct {
	// Dir takes the place of [Root].
	Dir string
	bin string
	env []string
}

// New makes a sandbox below parent, for the binaries in bin.
func New(ctx context.Context, parent, bin string) (*Sandbox, error) {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	home := filepath.Join(dir, "home")
	s := &Sandbox{Dir: dir, bin: bin, env: []string{
		"HOME=" + home, "LIFELOOP_STATE_DIR=" + filepath.Join(dir, "state"), "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
	}}
	if err := os.Mkdir(home, 0o700); err != nil {
		return nil, err
	}
	git := exec.CommandContext(ctx, "git", "-c", "init.defaultBranch=main", "init", "--quiet", s.Path(""))
	git.Env = s.env
	_, err = output(git)
	return s, err
}

// Path returns the absolute path of a file in the project.
func (s *Sandbox) Path(name string) string { return filepath.Join(s.Dir, "project", name) }

// Write writes a file in the project.
func (s *Sandbox) Write(name, text string) error {
	return os.WriteFile(s.Path(name), []byte(text), 0o600)
}

// Run runs one of the built binaries in the project, and returns its stdout.
func (s *Sandbox) Run(ctx context.Context, stdin, program string, args ...string) (string, error) {
	return output(s.command(ctx, stdin, program, args...))
}

// Hook makes one call of a session, with a profile in the project, and returns
// the answer. The calls of a session go in order.
func (s *Sandbox) Hook(ctx context.Context, host, profile string, call Call) (string, error) {
	staged, err := call.Stage(s.Dir)
	if err != nil {
		return "", err
	}
	cmd := s.command(ctx, staged.Input, "lifeloop", "hook", "--host", host, "--profile", s.Path(profile))
	cmd.Env, cmd.Dir = append(cmd.Env, staged.Env...), staged.Dir
	return output(cmd)
}

// Skip brings the transcript up to a call, without making it.
func (s *Sandbox) Skip(call Call) error {
	_, err := call.Stage(s.Dir)
	return err
}

// Neutral writes the sandbox's folder in text as [Root].
func (s *Sandbox) Neutral(text string) string {
	return strings.ReplaceAll(text, filepath.ToSlash(s.Dir), Root)
}

func (s *Sandbox) command(ctx context.Context, stdin, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.Path(""), slices.Clone(s.env), strings.NewReader(stdin)
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(exit.Stderr))
	}
	return string(stdout), err
}
