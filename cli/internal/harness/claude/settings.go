package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// settings is what one of Claude Code's files says of hooks and of compaction.
type settings struct {
	path string
	// scope is empty for an organization's managed settings.
	scope harness.Scope

	DisableHooks *bool `json:"disableAllHooks"`
	ManagedOnly  *bool `json:"allowManagedHooksOnly"`
	// PluginOnly is true, or a list of what only plugins may add.
	PluginOnly  json.RawMessage        `json:"strictPluginOnlyCustomization"`
	Env         table[json.RawMessage] `json:"env"`
	Plugins     table[json.RawMessage] `json:"enabledPlugins"`
	AutoCompact *bool                  `json:"autoCompactEnabled"`
	Window      windowSetting          `json:"autoCompactWindow"`
	Models      table[struct {
		Window windowSetting `json:"autoCompactWindow"`
	}] `json:"modelSettings"`
}

// managedDir is a variable so that tests can move it.
var managedDir = func() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}()

// loadSettings returns the files that Claude Code can use, the strongest first.
func loadSettings(draft *harness.Draft, place harness.Place) (files []settings) {
	for _, file := range settingsFiles(place) {
		if decodeFile(draft, file.path, &file) {
			files = append(files, file)
		}
	}
	return files
}

// settingsFiles returns those that it looks for, unread.
func settingsFiles(place harness.Place) []settings {
	var files []settings
	add := func(path string, scope harness.Scope) { files = append(files, settings{path: path, scope: scope}) }
	dropIns, _ := os.ReadDir(filepath.Join(managedDir, "managed-settings.d")) // most machines have none
	for _, entry := range slices.Backward(dropIns) {
		if name := entry.Name(); filepath.Ext(name) == ".json" && name[0] != '.' {
			add(filepath.Join(managedDir, "managed-settings.d", name), "")
		}
	}
	add(filepath.Join(managedDir, "managed-settings.json"), "")
	tree, _ := clientkit.Locate(place.Project)
	for _, root := range slices.Compact([]string{tree, place.Project}) {
		add(settingsFile(harness.Place{Scope: harness.ScopeLocal, Project: root}), harness.ScopeLocal)
	}
	for _, place.Scope = range []harness.Scope{harness.ScopeProject, harness.ScopeUser} {
		add(settingsFile(place), place.Scope)
	}
	return files
}

// decide returns a switch from the first file that has it, and that file's path.
func decide(files []settings, get func(*settings) *bool) (value *bool, path string) {
	for i := range files {
		if value := get(&files[i]); value != nil {
			return value, files[i].path
		}
	}
	return nil, ""
}

// compactionState is what Claude Code's own state file says of compaction.
type compactionState struct {
	AutoCompact *bool `json:"autoCompactEnabled"`
	// Windows holds the defaults that its server last gave.
	Windows table[windowSetting] `json:"autoCompactWindowsCache"`
}

func statePath(place harness.Place) string {
	return filepath.Join(place.Dir(configDirVariable), ".claude.json")
}

// loadState seldom decodes the file, which can be megabytes.
func loadState(draft *harness.Draft, place harness.Place) (state compactionState) {
	if file, _ := draft.Read(statePath(place)); bytes.Contains(file, []byte(`"autoCompact`)) { // with no file, the defaults hold
		decodeFile(draft, statePath(place), &state)
	}
	return state
}

// decodeFile reports whether a file could be read. Claude Code drops one that
// cannot, so it sets nothing.
func decodeFile[T any](draft *harness.Draft, path string, into *T) bool {
	file, err := draft.Read(path)
	if err != nil || file == nil {
		return false
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	return err == nil && json.Unmarshal(text, into) == nil
}

// hookPlace is where the Claude Code that runs this hook takes its settings from.
func hookPlace() harness.Place {
	home, _ := os.UserHomeDir() // with none, there are no user settings
	workDir, _ := os.Getwd()
	place := harness.Place{Project: os.Getenv(projectDirVariable), Home: home, WorkDir: workDir, Getenv: os.Getenv}
	if place.Project == "" {
		place.Project = workDir
	}
	return place
}
