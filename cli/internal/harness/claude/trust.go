package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

func check(draft *harness.Draft, install harness.Install) []harness.Finding {
	findings := harness.Subdirectory("claude", install.Place)
	if err := checkToolHooks(draft, install.File); err != nil {
		findings = append(findings, harness.Unreadable(install.File, err))
	}
	files := loadSettings(draft, install.Place)
	if id := install.Place.PluginID; id != "" {
		findings, files = append(findings, checkPlugin(files, id)...), forPlugin(files, id)
	}
	if fix := switchedOff(files, install.Place.Getenv); fix != "" {
		findings = append(findings, harness.Finding{
			Code: "hooks_disabled", Severity: harness.Broken, Message: "Hooks are switched off in Claude Code.", Fix: fix,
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

// switchedOff says how to undo what keeps Claude Code from running the hooks in
// the user's files, if anything does.
func switchedOff(files []settings, getenv func(string) string) string {
	if off, path := decide(files, func(s *settings) *bool { return s.DisableHooks }); off != nil && *off {
		return fmt.Sprintf(`Take "disableAllHooks" out of %s.`, path)
	}
	managed := slices.DeleteFunc(slices.Clone(files), func(s settings) bool { return s.scope != "" })
	const ask = "Ask your administrator to take %q out of %s."
	if only, path := decide(managed, func(s *settings) *bool { return s.ManagedOnly }); only != nil && *only {
		return fmt.Sprintf(ask, "allowManagedHooksOnly", path)
	}
	if only, path := decide(managed, (*settings).pluginHooksOnly); only != nil && *only {
		return fmt.Sprintf(ask, "strictPluginOnlyCustomization", path)
	}
	for _, name := range []string{"CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"} {
		if harness.IsOn(getenv(name)) {
			return fmt.Sprintf("Unset %s.", name)
		}
		if on, path := decide(files, func(s *settings) *bool { return s.turnsOn(name) }); on != nil && *on {
			return fmt.Sprintf(`Take %s out of "env" in %s.`, name, path)
		}
	}
	return ""
}

// pluginHooksOnly is nil for a list without hooks, since the lists of all files add up.
func (s *settings) pluginHooksOnly() *bool {
	var only *bool
	var kinds []string
	if json.Unmarshal(s.PluginOnly, &kinds) == nil && slices.Contains(kinds, "hooks") {
		return new(true)
	}
	if json.Unmarshal(s.PluginOnly, &only) != nil {
		return nil
	}
	return only
}

// turnsOn reads a variable that a project's files are not allowed to set.
func (s *settings) turnsOn(variable string) *bool {
	value, ok := s.Env[variable]
	if !ok || s.scope == harness.ScopeProject || s.scope == harness.ScopeLocal {
		return nil
	}
	return new(harness.IsOn(strings.Trim(string(value), `"`)))
}

// trustPending reports whether the terminal UI is in use on this machine, and
// has yet to be told to trust the working folder or one above it.
func trustPending(draft *harness.Draft, place harness.Place) bool {
	var state struct {
		Onboarded bool `json:"hasCompletedOnboarding"`
		Projects  table[struct {
			Trusted bool `json:"hasTrustDialogAccepted"`
		}] `json:"projects"`
	}
	if !decodeFile(draft, statePath(place), &state) || !state.Onboarded {
		return false
	}
	for dir := place.WorkDir; !state.Projects[filepath.ToSlash(dir)].Trusted; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return true
		}
	}
	return false
}
