package claude

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

func check(draft *harness.Draft, install harness.Install) []harness.Finding {
	findings := harness.Subdirectory("claude", install.Place)
	if err := checkToolHooks(draft, install.File); err != nil {
		findings = append(findings, harness.Unreadable(install.File, err))
	}
	if path := disablingFile(draft, install.Place); path != "" {
		findings = append(findings, harness.Finding{
			Code: "hooks_disabled", Severity: harness.Broken,
			Message: "Hooks are switched off in Claude Code.",
			Fix:     fmt.Sprintf(`Take "disableAllHooks" out of %s.`, path),
		})
	}
	if trustPending(draft, install.Place) {
		findings = append(findings, harness.Finding{
			Code: "project_untrusted", Severity: harness.Warning,
			Message: "Claude Code's terminal UI runs no hook until this folder is trusted; `claude -p` does not ask.",
			Fix:     "Start claude here and trust the folder.",
		})
	}
	return findings
}

// checkToolHooks finds a malformed PreToolUse hook. Rather than run without a
// guard on its tools, Claude Code then drops the whole file.
func checkToolHooks(draft *harness.Draft, path string) error {
	type handler struct{ Type, Command string }
	var settings struct {
		Hooks struct{ PreToolUse []struct{ Hooks []handler } }
	}
	malformed := !decodeFile(draft, path, &settings)
	for _, group := range settings.Hooks.PreToolUse {
		malformed = malformed || group.Hooks == nil || slices.ContainsFunc(group.Hooks, func(h handler) bool {
			return h.Type == "" || h.Type == "command" && h.Command == ""
		})
	}
	if malformed {
		return errors.New(`each item of PreToolUse must be like {"hooks": [{"type": "command", "command": "..."}]}`)
	}
	return nil
}

// disablingFile returns the settings file that switches all hooks off, if any.
// The narrowest scope that has the key decides.
func disablingFile(draft *harness.Draft, place harness.Place) string {
	for _, place.Scope = range []harness.Scope{harness.ScopeLocal, harness.ScopeProject, harness.ScopeUser} {
		var settings struct {
			Disable *bool `json:"disableAllHooks"`
		}
		if path := settingsFile(place); decodeFile(draft, path, &settings) && settings.Disable != nil {
			if *settings.Disable {
				return path
			}
			break
		}
	}
	return ""
}

// trustPending reports whether the terminal UI is in use on this machine, and
// has yet to be told to trust the working folder or one above it.
func trustPending(draft *harness.Draft, place harness.Place) bool {
	var state struct {
		Onboarded bool `json:"hasCompletedOnboarding"`
		Projects  map[string]struct {
			Trusted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	if !decodeFile(draft, filepath.Join(place.Dir(configDirVariable), ".claude.json"), &state) || !state.Onboarded {
		return false
	}
	for dir := place.WorkDir; !state.Projects[filepath.ToSlash(dir)].Trusted; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return true
		}
	}
	return false
}

// decodeFile reports whether a file could be read. Claude Code drops one that
// cannot, so it switches nothing off.
func decodeFile[T any](draft *harness.Draft, path string, into *T) bool {
	file, err := draft.Read(path)
	return err == nil && asset.DecodeJSON(file, into) == nil
}
