package gemini

import (
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Config returns how Lifeloop is installed in Gemini CLI.
func Config() *harness.Config {
	entries := harness.Settings{
		Host: "gemini", File: settingsFile, Layout: asset.Layout{Format: asset.JSONC, TimeoutUnit: time.Millisecond},
		Shell: true, NoticeHook: "SessionStart", Named: true, Windows: harness.Windows{Form: harness.SharedCommand},
	}
	return &harness.Config{
		Program:   "gemini",
		Scopes:    []harness.Scope{harness.ScopeProject, harness.ScopeUser, harness.ScopePlugin},
		Shell:     harness.Bash,
		Installer: entries,
		Plugin:    extension(entries),
		Check:     check,
	}
}

func userDir(place harness.Place) string {
	return filepath.Join(place.Dir("GEMINI_CLI_HOME"), ".gemini")
}

func settingsFile(place harness.Place) string {
	if place.Scope == harness.ScopeUser {
		return filepath.Join(userDir(place), "settings.json")
	}
	return projectSettings(place.Project)
}

func projectSettings(dir string) string { return filepath.Join(dir, ".gemini", "settings.json") }
