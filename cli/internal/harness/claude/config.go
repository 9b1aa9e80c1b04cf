package claude

import (
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Config returns how Lifeloop is installed in Claude Code.
func Config() *harness.Config {
	entries := harness.Settings{
		Host: "claude", File: settingsFile, Layout: asset.Layout{Format: asset.JSON},
		Shell: true, NoticeHook: "SessionStart",
		// It takes Git Bash if that is installed, and PowerShell otherwise.
		Windows: harness.Windows{Form: harness.SharedCommand, RunsPOSIX: harness.HasGitBash},
	}
	return &harness.Config{
		Program:     "claude",
		Scopes:      []harness.Scope{harness.ScopeProject, harness.ScopeLocal, harness.ScopeUser, harness.ScopePlugin},
		Installer:   entries,
		Plugin:      plugin(entries),
		AnyEncoding: true,
		Check:       check,
	}
}

const configDirVariable = "CLAUDE_CONFIG_DIR"

func settingsFile(place harness.Place) string {
	switch place.Scope {
	case harness.ScopeUser:
		return filepath.Join(place.Dir(configDirVariable, ".claude"), "settings.json")
	case harness.ScopeLocal:
		return filepath.Join(place.Project, ".claude", "settings.local.json")
	default:
		return filepath.Join(place.Project, ".claude", "settings.json")
	}
}
