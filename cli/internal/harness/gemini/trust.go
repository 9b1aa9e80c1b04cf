package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// switches are the settings that can keep a hook from running.
type switches struct {
	path  string
	Hooks struct {
		Enabled  *bool    `json:"enabled"`
		Disabled []string `json:"disabled"`
	} `json:"hooksConfig"`
	Security struct {
		FolderTrust struct {
			Enabled *bool `json:"enabled"`
		} `json:"folderTrust"`
	} `json:"security"`
}

func check(draft *harness.Draft, install harness.Install) []harness.Finding {
	place := install.Place
	findings := harness.Subdirectory("gemini", place)
	project := switches{path: projectSettings(place.WorkDir)}
	user := switches{path: filepath.Join(userDir(place), "settings.json")}
	for _, settings := range []*switches{&project, &user} {
		if err := decodeFile(draft, settings.path, settings); err != nil {
			findings = append(findings, harness.Unreadable(settings.path, err))
		}
	}
	findings = append(findings, switchedOff(install, project, user)...)
	if enabled := user.Security.FolderTrust.Enabled; enabled == nil || *enabled {
		findings = append(findings, untrusted(draft, place)...)
	}
	if place.Getenv("GITHUB_SHA") != "" || place.Getenv("SURFACE") == "Github" {
		findings = append(findings, harness.Finding{
			Code: "reduced_environment", Severity: harness.Warning,
			Message: "In GitHub Actions, Gemini CLI gives hooks only a few variables, and none of Lifeloop's.",
			Fix:     `Put the variables that Lifeloop or a client needs in an "env" object on each hook entry.`,
		})
	}
	return findings
}

// switchedOff takes the project's word on hooks as a whole over the user's, and
// adds up the hooks that the two disable by name.
func switchedOff(install harness.Install, project, user switches) []harness.Finding {
	var findings []harness.Finding
	deciding := project
	if project.Hooks.Enabled == nil {
		deciding = user
	}
	if enabled := deciding.Hooks.Enabled; enabled != nil && !*enabled {
		findings = append(findings, harness.Finding{
			Code: "hooks_disabled", Severity: harness.Broken,
			Message: "Hooks are switched off in Gemini CLI.",
			Fix:     fmt.Sprintf(`Take "enabled": false out of "hooksConfig" in %s.`, deciding.path),
		})
	}
	for _, settings := range []switches{project, user} {
		i := slices.IndexFunc(settings.Hooks.Disabled, func(name string) bool {
			return slices.ContainsFunc(install.Entries, func(e asset.Entry) bool { return cmp.Or(e.Name, e.Command) == name })
		})
		if i >= 0 {
			return append(findings, harness.Finding{
				Code: "hook_disabled", Severity: harness.Broken,
				Message: fmt.Sprintf("The hook %q is disabled in Gemini CLI.", settings.Hooks.Disabled[i]),
				Fix:     fmt.Sprintf(`Take it out of "disabled" under "hooksConfig" in %s.`, settings.path),
			})
		}
	}
	return findings
}

// untrusted finds a working folder in which no hook runs, not even the user's.
func untrusted(draft *harness.Draft, place harness.Place) []harness.Finding {
	finding := harness.Finding{
		Code: "project_untrusted", Severity: harness.Broken,
		Message: "Gemini CLI runs no hook until this folder is trusted; --skip-trust does not run a project's hooks.",
		Fix:     "Start gemini here and trust the folder, or set GEMINI_CLI_TRUST_WORKSPACE=true for a headless run.",
	}
	switch place.Getenv("GEMINI_CLI_TRUST_WORKSPACE") {
	case "true":
		return nil
	case "false":
		finding.Fix = "Unset GEMINI_CLI_TRUST_WORKSPACE, which is false."
		return []harness.Finding{finding}
	}
	path := filepath.Join(userDir(place), "trustedFolders.json")
	if place.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH") != "" {
		path = place.Dir("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
	}
	var rules map[string]string
	if err := decodeFile(draft, path, &rules); err != nil {
		return []harness.Finding{harness.Unreadable(path, err)}
	}
	switch rule := ruleFor(rules, place.WorkDir); rules[rule] {
	case "TRUST_FOLDER", "TRUST_PARENT":
		return nil
	case "DO_NOT_TRUST":
		finding.Fix = fmt.Sprintf("Take the DO_NOT_TRUST rule for %q out of %s, then start gemini here and trust the folder.", rule, path)
	}
	return []harness.Finding{finding}
}

// ruleFor returns the longest path whose rule covers a folder.
func ruleFor(rules map[string]string, dir string) string {
	longest := ""
	for path, level := range rules {
		covered := path
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		if below, err := filepath.Rel(resolve(covered), resolve(dir)); err == nil && filepath.IsLocal(below) && len(path) > len(longest) {
			longest = path
		}
	}
	return longest
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func decodeFile[T any](draft *harness.Draft, path string, into *T) error {
	file, err := draft.Read(path)
	if err != nil {
		return err
	}
	return asset.DecodeJSON(file, into)
}
