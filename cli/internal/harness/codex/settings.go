package codex

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// systemDir holds an organization's settings.
const systemDir = "/etc/codex"

// settings is what config.toml says of hooks.
type settings struct {
	Features struct {
		Hooks *bool `toml:"hooks"`
		// OldHooks counts only where no file sets Hooks.
		OldHooks *bool `toml:"codex_hooks"`
		Plugins  *bool `toml:"plugins"`
	} `toml:"features"`
	Plugins map[string]struct {
		Enabled *bool `toml:"enabled"`
	} `toml:"plugins"`
	// ManagedOnly counts only in requirements.toml.
	ManagedOnly bool `toml:"allow_managed_hooks_only"`
	Projects    map[string]struct {
		TrustLevel string `toml:"trust_level"`
	} `toml:"projects"`
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			// ContentHash is set for a plugin's hook.
			ContentHash string `toml:"trusted_content_hash"`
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
	return s, decodeTOML(file, &s)
}

func decodeTOML[T any](file []byte, into *T) error {
	// Codex adds a table for each project, hook and MCP tool that it trusts, and each skill that is switched off.
	pieces, err := tomlhooks.Split(bytes.TrimPrefix(file, []byte("\ufeff")), "[projects.", "[hooks.state.", "[mcp_servers.", "[[skills.config]]")
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		if err := toml.Unmarshal(piece, into); err != nil {
			return err
		}
	}
	return nil
}

// trusts reports whether Codex trusts a folder, and which folder decides that:
// itself, or else its main checkout.
func (s settings) trusts(dir string) (decider string, trusted bool) {
	decider = realPath(dir)
	if s.Projects[decider].TrustLevel == "" {
		_, decider = clientkit.Locate(decider)
	}
	return decider, s.Projects[decider].TrustLevel == "trusted"
}

// A layer is one of the files that Codex merges into its config.
type layer struct {
	path string
	// project, if set, is the folder that must be trusted for it to count.
	project string
}

// layers lists the config files of a session in workDir. A later one wins.
func layers(system, home, workDir string) []layer {
	var projects []layer
	if workDir != "" {
		tree, _ := clientkit.Locate(workDir)
		for dir := workDir; ; dir = filepath.Dir(dir) {
			projects = append(projects, layer{filepath.Join(dir, ".codex", "config.toml"), dir})
			if dir == tree || dir == filepath.Dir(dir) {
				break
			}
		}
		slices.Reverse(projects)
	}
	return slices.Concat(
		[]layer{{path: filepath.Join(system, "config.toml")}, {path: filepath.Join(home, "config.toml")}},
		projects,
		[]layer{{path: filepath.Join(system, "managed_config.toml")}})
}

func (l layer) counts(user settings) bool {
	if l.project == "" {
		return true
	}
	_, trusted := user.trusts(l.project)
	return trusted
}
