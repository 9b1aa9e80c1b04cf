// Package background starts this program again, for work that no hook call may
// wait for.
package background

import (
	"os"

	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

// Start runs a command of this program in a folder. It holds none of the
// harness's pipes, and outlives the harness.
func Start(dir string, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return process.Detach(dir, self, args...)
}
