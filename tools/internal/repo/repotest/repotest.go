// Package repotest makes throwaway repositories for tests. They need no git
// identity, and ignore the user's git configuration.
package repotest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// A Repo is a repository whose methods fail the test on error.
type Repo struct {
	*repo.Repo
	T *testing.T
}

// New returns an empty repository.
func New(t *testing.T) *Repo {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := &Repo{&repo.Repo{Root: root}, t}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Clone returns a clone for another test.
func (r *Repo) Clone(t *testing.T, flags ...string) *Repo {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	clone := &Repo{&repo.Repo{Root: root}, t}
	clone.Git(append(append([]string{"clone", "--quiet"}, flags...), r.Root, ".")...)
	return clone
}

// Git runs git, and returns its output.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir, cmd.Env = r.Root, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := repo.Output(cmd)
	require.NoError(r.T, err)
	return output
}

// Commit commits everything, and returns the commit's hash.
func (r *Repo) Commit(subject string) string {
	r.T.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", subject)
	return r.Git("rev-parse", "HEAD")
}

// Write writes a file, and the folders above it.
func (r *Repo) Write(name, text string) {
	r.T.Helper()
	require.NoError(r.T, os.MkdirAll(filepath.Dir(r.Path(name)), 0o700))
	require.NoError(r.T, os.WriteFile(r.Path(name), []byte(text), 0o600))
}

// Read returns a file's text.
func (r *Repo) Read(name string) string {
	r.T.Helper()
	data, err := os.ReadFile(r.Path(name))
	require.NoError(r.T, err)
	return string(data)
}
