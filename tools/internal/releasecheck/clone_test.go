//go:build release

package releasecheck

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
)

const (
	repository = "github.com/lifeloop-dev/lifeloop"
	// archiveFlags are those of the archives, so that all builds share a cache.
	archiveFlags = "-trimpath -buildvcs=false"
)

// programs maps each released program to its module's folder.
// Clients are found and not listed, so one that has no archive is noticed.
var programs = func() map[string]string {
	found := map[string]string{"lifeloop": "cli"}
	clients, _ := fs.Glob(os.DirFS("../../.."), "clients/*/cmd/*") // the pattern is valid
	for _, client := range clients {
		module, program, _ := strings.Cut(client, "/cmd/")
		found[program] = module
	}
	return found
}()

func mainPackage(program string) string {
	return repository + "/" + programs[program] + "/cmd/" + program
}

// freshClone clones HEAD, with no tags and no remote.
func freshClone(t *testing.T, of *repo.Repo) *repotest.Repo {
	clone := (&repotest.Repo{Repo: of, T: t}).Clone(t, "--no-tags")
	clone.Git("remote", "remove", "origin")
	return clone
}

func workTree(t *testing.T) *repo.Repo {
	source, err := repo.Open(t.Context(), ".")
	require.NoError(t, err)
	return source
}

// run runs a tool with none of the user's git configuration, and returns what
// it printed.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "CGO_ENABLED=0", "GOFLAGS="+archiveFlags)
	cmd.Env = append(cmd.Env, env...)
	output, err := cmd.Output()
	var stderr []byte
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		stderr = exit.Stderr
	}
	require.NoError(t, err, "%s\n%s%s", cmd, output, stderr)
	return strings.TrimSpace(string(output))
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
