// Package binaries builds the released programs for the tests and tools that run them.
package binaries

import (
	"context"
	"os"
	"os/exec"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// Build compiles lifeloop and the named clients into dir, as they are released.
// The working folder must be in the workspace.
func Build(ctx context.Context, dir string, clients ...string) error {
	const prefix = "github.com/lifeloop-dev/lifeloop/"
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", dir+string(os.PathSeparator), prefix+"cli/cmd/lifeloop")
	for _, client := range clients {
		cmd.Args = append(cmd.Args, prefix+"clients/"+client+"/cmd/lifeloop-"+client)
	}
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := scratch.Output(cmd)
	return err
}
