package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// discover finds a harness's installs, and the files that it could not search.
func discover(host registry.Host, here harness.Place) (found []attached, findings []harness.Finding) {
	config := host.Config()
	for _, place := range places(config, here) {
		draft := &harness.Draft{}
		installs, err := config.InstallerAt(place).Find(draft, place)
		switch {
		case err == nil || !mayHoldHooks(draft):
		case errors.Is(err, errors.ErrUnsupported):
			findings = append(findings, harness.PastLimit(err))
		case place.Scope == harness.ScopePlugin && len(draft.Paths()) == 0: // nothing says that it is one of ours
		case config.AnyEncoding && !allUTF8(draft):
			findings = append(findings, harness.Finding{
				Code: "settings_not_read", Severity: harness.Warning,
				Message: fmt.Sprintf("The harness reads this file, but Lifeloop cannot, so its hooks were not checked: %v.", err), Fix: "Save it as UTF-8.",
			})
		default:
			findings = append(findings, harness.Finding{
				Code: "settings_unreadable", Severity: harness.Broken,
				Message: fmt.Sprintf("No hook in this file runs: %v.", err), Fix: "Mend that file.",
			})
		}
		for _, install := range installs {
			found = append(found, attached{install, host, preview.Load(place.Project, install.Invocation.Profile)})
		}
	}
	return found, findings
}

// places lists each scope, for every folder that may be the project's root, and
// each plugin that the harness has installed.
func places(config *harness.Config, here harness.Place) []harness.Place {
	var all []harness.Place
	for _, here.Scope = range config.Scopes {
		here.Project, _ = clientkit.Locate(here.WorkDir)
		switch here.Scope {
		case harness.ScopeUser:
			all = append(all, here)
			continue
		case harness.ScopePlugin:
			all = append(all, config.Plugin.Installed(&harness.Draft{}, here)...)
			continue
		}
		for here.Project = here.WorkDir; !preview.SameFile(here.Project, here.Home); here.Project = filepath.Dir(here.Project) {
			all = append(all, here)
			if _, err := os.Stat(filepath.Join(here.Project, ".git")); err == nil || here.Project == filepath.Dir(here.Project) {
				break
			}
		}
	}
	return all
}

// mayHoldHooks tells a broken file that concerns Lifeloop from one that does not.
func mayHoldHooks(draft *harness.Draft) bool {
	paths := draft.Paths()
	return len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool {
		file, _ := draft.Read(path) // the draft holds it
		// Without its zero bytes, a file in UTF-16 can be searched too.
		return bytes.Contains(bytes.ReplaceAll(file, []byte{0}, nil), []byte("--host"))
	})
}

func allUTF8(draft *harness.Draft) bool {
	return !slices.ContainsFunc(draft.Paths(), func(path string) bool {
		file, _ := draft.Read(path) // the draft holds it
		return !utf8.Valid(file)
	})
}
