package pi

import (
	_ "embed" // for the extension's source
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/bridge"
)

//go:embed plugin.js
var plugin string

// Config returns how Lifeloop is installed in pi.
func Config() *harness.Config {
	return &harness.Config{
		Program:   "pi",
		Scopes:    []harness.Scope{harness.ScopeProject, harness.ScopeUser},
		Installer: bridge.Installer{Modules: []string{plugin}, Dir: extensionDir, Suffix: ".js"},
		Check:     check,
		Note:      "pi loads extensions when it starts, so type /reload if it is running.",
	}
}

func agentDir(place harness.Place) string {
	if dir := harness.ExpandPath(place.Getenv("PI_CODING_AGENT_DIR"), place.Home); dir != "" {
		return harness.Absolute(place.WorkDir, dir)
	}
	return filepath.Join(place.Home, ".pi", "agent")
}

func extensionDir(place harness.Place) string {
	if place.Scope == harness.ScopeUser {
		return filepath.Join(agentDir(place), "extensions")
	}
	return filepath.Join(place.Project, ".pi", "extensions")
}
