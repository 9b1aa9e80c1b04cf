package qwen

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/geminikin"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Config returns how Lifeloop is installed in Qwen Code.
func Config() *harness.Config {
	return &harness.Config{
		Program: "qwen", Scopes: []harness.Scope{harness.ScopeProject, harness.ScopeUser}, Shell: harness.Bash, Check: check,
		WindowsNote: "These entries run only on Windows. In a team that also uses other systems, let each person install with --scope user.",
		Installer: harness.Settings{
			Host: "qwen", File: settingsFile, Layout: asset.Layout{Format: asset.JSONC},
			Shell: true, NoticeHook: "Stop", Named: true,
			// Left to itself it takes cmd.exe or Git Bash, by the terminal that started it.
			Windows: harness.Windows{Form: harness.NamedShell},
		},
	}
}

func userDir(place harness.Place) string { return place.Dir("QWEN_HOME", ".qwen") }

func projectSettings(dir string) string { return filepath.Join(dir, ".qwen", "settings.json") }

func settingsFile(place harness.Place) string {
	if place.Scope == harness.ScopeUser {
		return filepath.Join(userDir(place), "settings.json")
	}
	return projectSettings(place.Project)
}

// layers lists the settings files, from the one that has the last word.
func layers(place harness.Place) []string {
	dir := map[string]string{"darwin": "/Library/Application Support/QwenCode", "windows": `C:\ProgramData\qwen-code`}[runtime.GOOS]
	system := cmp.Or(place.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(cmp.Or(dir, "/etc/qwen-code"), "settings.json"))
	defaults := cmp.Or(place.Getenv("QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	return []string{system, projectSettings(place.WorkDir), filepath.Join(userDir(place), "settings.json"), defaults}
}

func runs(path string, place harness.Place) bool { return harness.IsAmong(path, layers(place)...) }

// parse takes a byte order mark, which Gemini CLI does not.
func parse(file []byte) (geminikin.Object, error) {
	return geminikin.CheckObject(bytes.TrimPrefix(file, []byte("\ufeff")))
}

// numberSetting returns the number that a session's settings have below two keys, or 0.
func numberSetting(workDir string, getenv func(string) string, section, key string) float64 {
	home, _ := os.UserHomeDir() // with none, no file is found
	for _, path := range layers(harness.Place{Home: home, WorkDir: workDir, Getenv: getenv}) {
		if file := geminikin.ReadRegular(path); bytes.Contains(file, []byte(key)) {
			values, _ := parse(file) // doctor reports a file that is not understood
			if number := geminikin.Setting[float64](values, section, key); number != nil {
				return *number
			}
		}
	}
	return 0
}
