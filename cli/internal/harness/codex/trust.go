package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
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
	project, main := realPath(place.Project), ""
	if _, main = clientkit.Locate(project); user.Projects[project].TrustLevel != "" {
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
			Fix:     fmt.Sprintf("Set trust_level = \"trusted\" under [projects.%s] in %s.", tomlString(main), userFile),
		}
		if _, listed := user.Projects[main]; !listed {
			finding.Fix = "Start codex here and trust the folder, or run:"
			finding.Command = appendCommand(userFile, "[projects."+tomlString(main)+"]", `trust_level = "trusted"`)
		}
		findings = append(findings, finding)
	}
	return append(findings, checkHooks(draft, install, user, userFile)...)
}

// checkHooks compares each entry with the digest that the operator trusted.
func checkHooks(draft *harness.Draft, install harness.Install, user settings, userFile string) []harness.Finding {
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

	var never, edited, off, grants []string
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
			grants = append(grants, "[hooks.state."+tomlString(key)+"]", "trusted_hash = "+tomlString(digest))
		}
	}
	const review = `Start codex here and trust them at "Hooks need review"`
	if len(never) > 0 {
		findings = append(findings, harness.Finding{
			Code: "hook_untrusted", Severity: harness.Broken,
			Message: fmt.Sprintf("Codex skips these hooks without a word, since they were never trusted: %s.", strings.Join(never, ", ")),
			Fix:     review + ", or run:", Command: appendCommand(userFile, grants...),
		})
	}
	if len(edited) > 0 {
		findings = append(findings, harness.Finding{
			Code: "hook_modified", Severity: harness.Broken,
			Message: fmt.Sprintf("Codex skips these hooks without a word, since they changed or moved after they were trusted: %s.", strings.Join(edited, ", ")),
			Fix:     review + ".",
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

// hooks is hooks.json, with the fields that Codex's digest covers, in the
// order that it takes them.
type hooks struct {
	Description string `json:"description"`
	Hooks       map[string][]struct {
		Matcher *string   `json:"matcher"`
		Hooks   []handler `json:"hooks"`
	} `json:"hooks"`
}

type handler struct {
	ContextLimit *uint64 `json:"additionalContextLimit,omitempty"`
	Async        bool    `json:"async"`
	Command      string  `json:"command"`
	Status       *string `json:"statusMessage,omitempty"`
	Timeout      *uint64 `json:"timeout"`
	Type         string  `json:"type"`
}

// Codex counts injected text in tokens of four bytes.
const defaultContextLimit = 2500

// contextLimit is the limit that holds at a hook, where 0 is none.
func (h handler) contextLimit(hook string) uint64 {
	if h.ContextLimit == nil || !slices.Contains([]string{"SessionStart", "UserPromptSubmit", "SubagentStart"}, hook) {
		return defaultContextLimit
	}
	return *h.ContextLimit
}

// readHooks refuses what makes Codex drop the whole file.
func readHooks(draft *harness.Draft, path string) (*hooks, error) {
	data, err := draft.Read(path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("\ufeff")) {
		return nil, errors.New("it starts with a byte order mark, so save it as UTF-8 without one")
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	for key := range keys {
		if key != "hooks" && key != "description" {
			return nil, fmt.Errorf(`the top-level key %q is neither "hooks" nor "description"`, key)
		}
	}
	var file hooks
	return &file, json.Unmarshal(data, &file)
}

// digest is Codex's trusted_hash: it covers the entry after defaults and limits.
func (h *hooks) digest(entry asset.Entry) string {
	group := h.Hooks[entry.Hook][entry.Group]
	own := group.Hooks[entry.Index]
	timeout, longest := uint64(600), uint64(1<<63)
	if entry.Hook == "SessionEnd" || entry.Hook == "Interrupt" {
		timeout, longest = 1, 3
	}
	if own.Timeout != nil {
		timeout = max(1, min(*own.Timeout, longest))
	}
	own.Timeout = &timeout
	if own.contextLimit(entry.Hook) == defaultContextLimit {
		own.ContextLimit = nil
	}
	if slices.Contains([]string{"UserPromptSubmit", "Stop", "Interrupt"}, entry.Hook) {
		group.Matcher = nil // these hooks match everything
	}
	return contract.Digest(compactJSON(digested{snakeCase(entry.Hook), [1]handler{own}, group.Matcher}))
}

type digested struct {
	Event   string     `json:"event_name"`
	Hooks   [1]handler `json:"hooks"`
	Matcher *string    `json:"matcher,omitempty"`
}

func compactJSON[T any](value T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and numbers always encode
	return strings.TrimSpace(out.String())
}

// tomlString quotes text. A JSON string is a TOML string too.
func tomlString(text string) string { return compactJSON(text) }

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// appendCommand adds lines to a file, after a newline that it may lack.
func appendCommand(path string, lines ...string) string {
	command := shellquote.Join("mkdir", "-p", filepath.Dir(path)) + ` && printf '%s\n' ''`
	for _, line := range lines {
		command += " \\\n  " + shellquote.Join(line)
	}
	return command + " \\\n  >> " + shellquote.Join(path)
}

// realPath resolves links, as Codex does before it looks up trust.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
