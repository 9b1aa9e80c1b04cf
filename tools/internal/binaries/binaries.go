// Package binaries builds the released programs for the tests and tools that run them.
package binaries

import (
	"context"
	"fmt"
	"os"
	"os/exec"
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
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the binaries: %w\n%s", err, output)
	}
	return nil
}
