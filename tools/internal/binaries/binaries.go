// Package binaries builds the released programs for tests that run them.
package binaries

import (
	"fmt"
	"os"
	"os/exec"
)

// Build compiles lifeloop and the clients into dir, as they are released. The
// working folder must be in the workspace.
func Build(dir string) error {
	const prefix = "github.com/lifeloop-dev/lifeloop/"
	cmd := exec.Command("go", "build", "-o", dir+string(os.PathSeparator), prefix+"cli/cmd/...", prefix+"clients/.../cmd/...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the binaries: %w\n%s", err, output)
	}
	return nil
}
