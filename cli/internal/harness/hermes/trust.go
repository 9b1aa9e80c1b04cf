package hermes

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// options are the settings that bear on whether a hook runs and delivers.
type options struct {
	AutoAccept string `yaml:"hooks_auto_accept"`
	Hooks      struct {
		Spill struct {
			Enabled  string `yaml:"enabled"`
			MaxChars int    `yaml:"max_chars"`
		} `yaml:"output_spill"`
	} `yaml:"hooks"`
}

func check(draft *harness.Draft, install harness.Install) []harness.Finding {
	var findings []harness.Finding
	var config options
	if err := readConfig(draft, install.File, &config); err != nil {
		return []harness.Finding{harness.Unreadable(install.File, err)}
	}
	place := install.Place
	if harness.IsOn(place.Getenv("HERMES_SAFE_MODE")) {
		findings = append(findings, harness.Finding{
			Code: "hooks_disabled", Severity: harness.Broken,
			Message: "Hermes runs no hook while HERMES_SAFE_MODE is set.",
			Fix:     "Unset it:", Command: "unset HERMES_SAFE_MODE",
		})
	}
	if !harness.IsOn(config.AutoAccept) && !harness.IsOn(place.Getenv("HERMES_ACCEPT_HOOKS")) {
		findings = append(findings, unapproved(draft, install)...)
	}
	if spill := config.Hooks.Spill; spill.MaxChars > 0 && spill.MaxChars < maxChars && (spill.Enabled == "" || harness.IsOn(spill.Enabled)) {
		findings = append(findings, harness.Finding{
			Code: "limit_lowered", Severity: harness.Broken,
			Message: fmt.Sprintf("Hermes cuts injected text at %d characters, and Lifeloop sends up to %d.", spill.MaxChars, maxChars),
			Fix:     fmt.Sprintf("Raise hooks.output_spill.max_chars to %d in %s.", maxChars, install.File),
		})
	}
	return append(findings, otherProfile(draft, place)...)
}

type approval struct {
	Event   string `json:"event"`
	Command string `json:"command"`
}

// unapproved finds the entries that lack consent, which Hermes keeps for each
// pair of hook and exact command.
func unapproved(draft *harness.Draft, install harness.Install) []harness.Finding {
	path := filepath.Join(home(install.Place), "shell-hooks-allowlist.json")
	var allowlist struct {
		Approvals []approval `json:"approvals"`
	}
	file, err := draft.Read(path)
	if err == nil && file != nil {
		err = harness.UnmarshalFile(file, &allowlist)
	}
	if err != nil {
		return []harness.Finding{harness.Unreadable(path, err)}
	}
	var hooks []string
	for _, entry := range install.Entries {
		if !slices.Contains(allowlist.Approvals, approval{entry.Hook, strings.TrimSpace(entry.Command)}) {
			hooks = append(hooks, entry.Hook)
		}
	}
	if hooks == nil {
		return nil
	}
	return []harness.Finding{{
		Code: "hook_untrusted", Severity: harness.Broken,
		Message: fmt.Sprintf("Hermes skips a hook until its exact command is approved, and these are not: %s.", strings.Join(hooks, ", ")),
		Fix:     "Start hermes in a terminal, and approve each hook when it asks.",
	}}
}

// otherProfile finds a Hermes profile that is active in place of the default one.
func otherProfile(draft *harness.Draft, place harness.Place) []harness.Finding {
	file, _ := draft.Read(filepath.Join(home(place), "active_profile")) // with no file the default is active
	name := string(bytes.TrimSpace(file))
	if name == "" || name == "default" {
		return nil
	}
	return []harness.Finding{{
		Code: "other_profile_active", Severity: harness.Warning,
		Message: fmt.Sprintf("The Hermes profile %.64q is active, and has hooks of its own in place of these.", name),
		Fix:     "To install there, run the preview again after:",
		Command: "export " + homeVariable + "=" + shellquote.Join(filepath.Join(home(place), "profiles", name)),
	}}
}
