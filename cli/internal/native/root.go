package native

import (
	"os"
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// ProjectRoot returns the project's root, for the entry that names a profile. The
// folder that the agent has moved to never decides where a profile is read from.
func (in *Input) ProjectRoot(profile string) string {
	workDir, _ := os.Getwd() // if it is gone, the profile's absence is the error
	if in.adapter.Root != nil {
		if root := in.adapter.Root(workDir, profile, os.Getenv); root != "" {
			return filepath.Clean(root)
		}
	}
	// A harness that serves many projects from one process names each in its input.
	if !in.Roams && filepath.IsAbs(profile) && filepath.IsAbs(in.Cwd) && in.Cwd != workDir {
		if info, err := os.Stat(in.Cwd); err == nil && info.IsDir() {
			workDir = in.Cwd
		}
	}
	root, _ := clientkit.Locate(workDir)
	return root
}
