package codex

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// settings is what config.toml says of hooks.
type settings struct {
	Features struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	} `toml:"projects"`
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool  `toml:"enabled"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func readSettings(draft *harness.Draft, path string) (settings, error) {
	var s settings
	file, err := draft.Read(path)
	if err != nil {
		return s, err
	}
	return s, toml.Unmarshal(bytes.TrimPrefix(file, []byte("\ufeff")), &s)
}

func check(draft *harness.Draft, install harness.Install) []harness.Finding {
	place := install.Place
	userFile := filepath.Join(userDir(place), "config.toml")
	user, err := readSettings(draft, userFile)
	if err != nil {
		return []harness.Finding{harness.Unreadable(userFile, err)}
	}
	// A folder's own trust decides, or else that of its main checkout.
	project := realPath(place.Project)
	_, main := clientkit.Locate(project)
	if user.Projects[project].TrustLevel != "" {
		main = project
	}
	trusted := user.Projects[main].TrustLevel == "trusted"

	var findings []harness.Finding
	// Only a git work tree leads Codex up from the folder that it starts in.
	if tree, _ := clientkit.Locate(place.WorkDir); tree == place.WorkDir {
		findings = harness.Subdirectory("codex", place)
	}
	switchFile, on := userFile, user.Features.Hooks
	projectFile := filepath.Join(place.Project, ".codex", "config.toml")
	if own, err := readSettings(draft, projectFile); err == nil && trusted && own.Features.Hooks != nil {
		switchFile, on = projectFile, own.Features.Hooks
	}
	if on != nil && !*on {
		findings = append(findings, harness.Finding{
			Code: "hooks_disabled", Severity: harness.Broken,
			Message: "Hooks are switched off in Codex.",
			Fix:     fmt.Sprintf("Take `hooks = false` out of [features] in %s.", switchFile),
		})
	}
	if place.Scope == harness.ScopeProject && !trusted {
		finding := harness.Finding{
			Code: "project_untrusted", Severity: harness.Broken,
			Message: "Codex does not trust this project, so it reads none of its hooks.",
			Fix:     "Start codex here and trust the folder, or run `codex exec --trust` once.",
		}
		if _, listed := user.Projects[main]; listed {
			finding.Fix = fmt.Sprintf(`Set trust_level = "trusted" under [projects.%q] in %s.`, main, userFile)
		}
		findings = append(findings, finding)
	}
	return append(findings, checkHooks(draft, install, user)...)
}

// checkHooks compares each entry with the digest that the operator trusted.
func checkHooks(draft *harness.Draft, install harness.Install, user settings) []harness.Finding {
	var findings []harness.Finding
	path := install.File
	if install.Place.Scope == harness.ScopeProject {
		project := realPath(install.Place.Project)
		path = projectHooks(project)
		if tree, main := clientkit.Locate(project); tree == project && main != tree {
			path = projectHooks(main)
			own, _ := draft.Read(install.File) // the install was found in it
			if theirs, _ := draft.Read(path); !bytes.Equal(own, theirs) {
				return []harness.Finding{{
					Code: "linked_worktree", Severity: harness.Broken,
					Message: "In a linked worktree Codex runs the main checkout's hooks, and they differ from these.",
					Fix:     fmt.Sprintf("Make the same change in %s.", path),
				}}
			}
		}
	}
	file, err := readHooks(draft, install.File)
	if err != nil {
		return []harness.Finding{harness.Unreadable(install.File, err)}
	}

	var never, edited, off []string
	for _, entry := range install.Entries {
		key := fmt.Sprintf("%s:%s:%d:%d", path, snakeCase(entry.Hook), entry.Group, entry.Index)
		digest := file.digest(entry)
		if limit := file.Hooks[entry.Hook][entry.Group].Hooks[entry.Index].contextLimit(entry.Hook); limit > 0 && limit < defaultContextLimit {
			findings = append(findings, harness.Finding{
				Code: "limit_lowered", Severity: harness.Broken,
				Message: fmt.Sprintf("Codex cuts injected text at %d bytes at %s, and Lifeloop sends up to %d.", 4*limit, entry.Hook, 4*defaultContextLimit),
				Fix:     `Take "additionalContextLimit" out of that entry, and trust it again.`,
			})
		}
		switch state, listed := user.Hooks.State[key]; {
		case state.Enabled != nil && !*state.Enabled:
			off = append(off, entry.Hook)
		case state.TrustedHash == digest:
		case listed:
			edited = append(edited, entry.Hook)
		default:
			never = append(never, entry.Hook)
		}
	}
	// No command is offered, since trust is for the operator to give after Codex has shown the hook.
	const review = `Start codex here and trust them at "Hooks need review".`
	if len(never) > 0 {
		findings = append(findings, harness.Finding{
			Code: "hook_untrusted", Severity: harness.Broken,
			Message: fmt.Sprintf("Codex skips these hooks without a word, since they were never trusted: %s.", strings.Join(never, ", ")),
			Fix:     review,
		})
	}
	if len(edited) > 0 {
		findings = append(findings, harness.Finding{
			Code: "hook_modified", Severity: harness.Broken,
			Message: fmt.Sprintf("Codex skips these hooks without a word, since they changed or moved after they were trusted: %s.", strings.Join(edited, ", ")),
			Fix:     review,
		})
	}
	if len(off) > 0 {
		findings = append(findings, harness.Finding{
			Code: "hook_disabled", Severity: harness.Broken,
			Message: fmt.Sprintf("These hooks are switched off in Codex: %s.", strings.Join(off, ", ")),
			Fix:     "Start codex here and switch them on in /hooks.",
		})
	}
	return findings
}

// realPath resolves links, as Codex does before it looks up trust.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
