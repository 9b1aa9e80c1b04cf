package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// loadProfile reads the one profile that the command line names. A failure
// also leaves a receipt, since most harnesses hide a hook's stderr.
func (c *call) loadProfile() error {
	c.root = c.findRoot()
	profile, err := profiles.Load(c.root, c.Profile)
	class := contract.FailureInvalidRequest
	if err == nil && c.Pin != "" && c.Pin != profile.Pin() {
		class = contract.FailureOperatorRequired
		err = fmt.Errorf("the command or may of profile %s changed since its hooks were installed; run `lifeloop asset preview --host %s` for it again, and trust the new hooks",
			c.Profile, c.Adapter.ID)
	}
	if c.profile = profile; profile == nil {
		// The file's name is the best guess at the id of a profile that cannot be read.
		c.profile = &profiles.Profile{ID: strings.TrimSuffix(filepath.Base(c.Profile), ".json")}
	}
	c.trace.log("profile", "id", c.profile.ID, "root", c.root)
	if err == nil || Disabled(c.profile.ID) {
		return nil
	}
	receipt := c.ownReceipt(session.Event{Name: contract.EventCapabilityDegraded})
	receipt.Fail(class, err.Error())
	c.add(receipt, c.started, 0)
	c.store()
	return err
}

// findRoot returns the project root. The folder that the agent has moved to
// never decides where a profile is read from.
func (c *call) findRoot() string {
	workDir, _ := os.Getwd() // if it is gone, the profile's absence is the error
	if c.Adapter.Root != nil {
		if root := c.Adapter.Root(workDir, c.Profile, os.Getenv); root != "" {
			return filepath.Clean(root)
		}
	}
	// A harness that serves many projects from one process names each in its input.
	if filepath.IsAbs(c.Profile) && filepath.IsAbs(c.native.Cwd) && c.native.Cwd != workDir {
		if info, err := os.Stat(c.native.Cwd); err == nil && info.IsDir() {
			workDir = c.native.Cwd
		}
	}
	root, _ := clientkit.Locate(workDir)
	return root
}
