//go:build platforms && linux

package platforms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// onARM puts a launcher for each program on PATH, so that the kernel needs no
// handler for arm64 programs.
func onARM(t *testing.T) project {
	bin := t.TempDir()
	for _, name := range []string{"lifeloop", "lifeloop-fixity"} {
		launcher := fmt.Sprintf("#!/bin/sh\nexec qemu-aarch64 \"$BUILD/%s\" \"$@\"\n", name)
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte(launcher), 0o700))
	}
	space, err := scratch.New(t.Context(), t.TempDir(), bin, os.Getenv("PATH"))
	require.NoError(t, err)
	env := append(space.Env, "BUILD="+filepath.Join(*builds, "arm64"))
	return project{t, space.Project, env, func(command []string) []string { return append([]string{"env"}, command...) }}
}

func TestARMCallsAScript(t *testing.T) {
	p := onARM(t)
	p.client(20_000, "sh", "-c", "echo at $LIFELOOP_EVENT")
	assert.Contains(t, p.hook("c", prompt("s", "go")), "at frame.opening")
}
