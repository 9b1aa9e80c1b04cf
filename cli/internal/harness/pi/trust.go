package pi

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

type settings struct {
	DefaultProjectTrust string   `json:"defaultProjectTrust"`
	Extensions          []string `json:"extensions"`
}

// check finds the reasons for which pi skips an extension without a word.
func check(draft *harness.Draft, install harness.Install) []harness.Finding {
	place, dir := install.Place, filepath.Dir(install.File)
	findings := harness.Subdirectory("pi", place)
	add := func(code, message, fix string) {
		findings = append(findings, harness.Finding{Code: code, Severity: harness.Broken, Message: message, Fix: fix})
	}
	if place.Scope == harness.ScopeProject {
		store := filepath.Join(agentDir(place), "trust.json")
		if decisions, err := read[map[string]*bool](draft, store); err != nil {
			findings = append(findings, harness.Unreadable(store, err))
		} else if !trusted(draft, place, decisions) {
			add("project_untrusted", "pi does not trust "+place.Project+", so it skips the project's extensions.",
				"Start pi there and choose Trust, or type /trust.")
		}
	}
	file := filepath.Join(filepath.Dir(dir), "settings.json")
	if own, _ := read[settings](draft, file); excluded(install.File, own.Extensions) { // pi goes on without broken settings
		add("hooks_disabled", fmt.Sprintf("The extensions list in %s switches %s off.", file, filepath.Base(install.File)),
			`Switch it on with "pi config".`)
	}
	for _, name := range []string{"index.ts", "index.js"} {
		if data, _ := draft.Read(filepath.Join(dir, name)); data != nil {
			add("hooks_disabled", fmt.Sprintf("%s holds %s, so pi loads no other extension from it.", dir, name), "Rename that file.")
		}
	}
	for _, name := range []string{".gitignore", ".ignore", ".fdignore"} {
		if rules, _ := draft.Read(filepath.Join(dir, name)); ignored(filepath.Base(install.File), string(rules)) {
			add("hooks_disabled", fmt.Sprintf("%s covers %s, so pi skips it.", filepath.Join(dir, name), filepath.Base(install.File)),
				"Move that rule to an ignore file in a folder above.")
		}
	}
	return findings
}

// read gives the zero value for a file that is missing.
func read[T any](draft *harness.Draft, file string) (value T, err error) {
	data, err := draft.Read(file)
	if data != nil {
		err = harness.UnmarshalFile(bytes.TrimPrefix(data, []byte("\ufeff")), &value)
	}
	return value, err
}

// trusted takes the decision for the nearest folder that has one, or else the user's default.
func trusted(draft *harness.Draft, place harness.Place, decisions map[string]*bool) bool {
	dir, _ := filepath.EvalSymlinks(place.Project) // a folder that is gone has no decision
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if decision := decisions[dir]; decision != nil {
			return *decision
		}
	}
	user, _ := read[settings](draft, filepath.Join(agentDir(place), "settings.json")) // pi then asks
	return user.DefaultProjectTrust == "always"
}

// excluded applies a settings list, in which -path beats +path, and that beats !pattern.
func excluded(file string, list []string) bool {
	name := filepath.Base(file)
	paths := []string{"extensions/" + name, "./extensions/" + name, filepath.ToSlash(file)}
	listed := func(sign string) bool {
		return slices.ContainsFunc(paths, func(p string) bool { return slices.Contains(list, sign+p) })
	}
	return listed("-") || !listed("+") && slices.ContainsFunc(list, func(entry string) bool {
		pattern, excludes := strings.CutPrefix(entry, "!")
		return excludes && slices.ContainsFunc(append(paths, name), func(p string) bool { return matches(pattern, p) })
	})
}

// ignored applies the rules of an ignore file to a file beside it. The last that matches decides.
func ignored(name, rules string) (is bool) {
	for line := range strings.Lines(rules) {
		if pattern, keeps := strings.CutPrefix(strings.TrimSpace(line), "!"); matches(strings.TrimPrefix(pattern, "/"), name) {
			is = !keeps
		}
	}
	return is
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.TrimPrefix(pattern, "**/"), name) // a malformed pattern matches nothing
	return matched
}
