package copilot

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Config returns how Lifeloop is installed in GitHub Copilot CLI.
func Config() *harness.Config {
	return &harness.Config{
		Program: "copilot",
		Scopes:  []harness.Scope{harness.ScopeProject, harness.ScopeUser},
		Installer: harness.Settings{
			Host: "copilot", File: hooksFile, Layout: asset.Layout{Format: asset.JSON, WindowsKey: "powershell"},
			Shell: true, Windows: harness.Windows{Form: harness.SecondCommand},
		},
		Shell: harness.Bash,
		Check: check,
	}
}

func userDir(place harness.Place) string { return place.Dir("COPILOT_HOME", ".copilot") }

func hooksFile(place harness.Place) string {
	if place.Scope == harness.ScopeUser {
		return filepath.Join(userDir(place), "hooks", "lifeloop.json")
	}
	return filepath.Join(place.Project, ".github", "hooks", "lifeloop.json")
}

// projectSettings lists the project's settings files, Claude Code's among them.
func projectSettings(place harness.Place) (paths []string) {
	for _, dir := range []string{".claude", filepath.Join(".github", "copilot")} {
		paths = append(paths, filepath.Join(place.Project, dir, "settings.json"), filepath.Join(place.Project, dir, "settings.local.json"))
	}
	return paths
}

type settings struct {
	Off     bool     `json:"disableAllHooks,omitempty"`
	Trusted []string `json:"trustedFolders"`
}

func readSettings(draft *harness.Draft, path string) (s settings) {
	file, _ := draft.Read(path) // a broken file switches nothing off, and trusts nothing
	_ = asset.DecodeJSON(file, &s)
	return s
}

func check(draft *harness.Draft, install harness.Install) (findings []harness.Finding) {
	place := install.Place
	file, _ := draft.Read(install.File) // the install was found in it
	if bytes.HasPrefix(file, []byte("\ufeff")) {
		findings = append(findings, harness.Unreadable(install.File, errors.New("it starts with a byte order mark")))
	}
	for _, path := range projectSettings(place) {
		if readSettings(draft, path).Off {
			findings = append(findings, harness.Finding{
				Code: "hooks_disabled", Severity: harness.Broken,
				Message: "Hooks are switched off in GitHub Copilot CLI.", Fix: fmt.Sprintf(`Take "disableAllHooks" out of %s.`, path),
			})
		}
	}
	if place.Scope == harness.ScopeProject && !trusted(draft, place) {
		findings = append(findings, harness.Finding{
			Code: "project_untrusted", Severity: harness.Broken,
			Message: "GitHub Copilot CLI does not trust this folder, so it skips the project's hooks without a word.",
			Fix:     "Start copilot in the project, and have it remember that you trust the folder.",
		})
	}
	return append(findings, sharedPrompt(install, file)...)
}

func trusted(draft *harness.Draft, place harness.Place) bool {
	folders := readSettings(draft, filepath.Join(userDir(place), "config.json")).Trusted
	for dir := place.WorkDir; !harness.IsAmong(dir, folders...); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return place.Getenv("COPILOT_ALLOW_ALL") == "true"
		}
	}
	return true
}

// sharedPrompt finds a second prompt hook in the install's file.
func sharedPrompt(install harness.Install, file []byte) []harness.Finding {
	atPrompt := func(entry asset.Entry) bool { return entry.Hook == "UserPromptSubmit" }
	entries, _ := asset.Layout{Format: asset.JSON}.Entries(file) // the install was found in it
	own := slices.IndexFunc(install.Entries, atPrompt)
	if own < 0 || !slices.ContainsFunc(entries, func(e asset.Entry) bool { return atPrompt(e) && e.Group > install.Entries[own].Group }) {
		return nil
	}
	return []harness.Finding{{
		Code: "prompt_shared", Severity: harness.Warning,
		Message: "GitHub Copilot CLI keeps only one hook's text for a prompt, so a later entry's text replaces this profile's.",
		Fix:     "Let one profile give text with prompts, and install that one last.",
	}}
}
