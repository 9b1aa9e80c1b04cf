package preview

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/claudehooks"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// A Subject is a profile as a flag or an entry names it. Its file may be gone
// or broken, since its entries must still be found and removed.
type Subject struct {
	Name string
	// Path is absolute, or empty for a built-in profile.
	Path    string
	Profile *profiles.Profile
	Err     error
}

// Load reads the profile that a name means in a project.
func Load(project, name string) *Subject {
	subject := &Subject{Name: name}
	subject.Profile, subject.Err = claudehooks.Load(project, name)
	switch {
	case filepath.IsAbs(name):
		subject.Path = filepath.Clean(name)
	case !slices.Contains(profiles.Builtins(), name):
		subject.Path = filepath.Join(project, name)
	}
	return subject
}

// ID is the profile's id, or else its name, which may be one.
func (s *Subject) ID() string {
	if s.Profile == nil {
		return s.Name
	}
	return s.Profile.ID
}

// Same reports whether two subjects are one client: one file, or one id.
func (s *Subject) Same(other *Subject) bool {
	return s.ID() == other.ID() || s.Path != "" && s.Path == other.Path
}

// Attach readies the profile for one place. The program and the state folder
// come from base.
func (s *Subject) Attach(host registry.Host, place harness.Place, base asset.Invocation) harness.Attachment {
	attachment := harness.Attachment{
		Profile:    s.Profile,
		Invocation: asset.Invocation{Bin: base.Bin, Host: host.ID, Profile: s.argument(place), StateDir: base.StateDir},
		Owns:       func(installed asset.Invocation) bool { return s.Same(Load(place.Project, installed.Profile)) },
	}
	if s.Profile == nil {
		return attachment
	}
	attachment.Runs = s.Profile.Hooks
	if host.Config().Pins {
		attachment.Invocation.Pin = s.Profile.Pin()
	}
	adapter := host.Adapter()
	if s.Profile.HookCommand[host.ID] == "" {
		attachment.Hooks = adapter.HooksOf(s.Profile, claudehooks.EventsOn(adapter, s.Profile))
		attachment.Matchers = map[string]string{}
		for _, hook := range attachment.Hooks {
			if hook.Matches && s.Profile.Speaks() != contract.WireV02 {
				attachment.Matchers[hook.Name] = adapter.Matcher(hook, s.Profile)
			}
		}
		return attachment
	}
	for _, hook := range adapter.Hooks {
		if s.Profile.HookNames[hook.Name] != "" {
			attachment.Hooks = append(attachment.Hooks, hook)
		}
	}
	return attachment
}

// argument is how an entry names the profile: from the project root where a
// team shares the entry and the file is in the project.
func (s *Subject) argument(place harness.Place) string {
	if s.Path == "" {
		return s.Name
	}
	if place.Scope == harness.ScopeProject {
		for dir := filepath.Dir(s.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if relative, err := filepath.Rel(dir, s.Path); err == nil && SameFile(dir, place.Project) {
				if slices.Contains(profiles.Builtins(), relative) {
					return "./" + relative
				}
				return filepath.ToSlash(relative)
			}
		}
	}
	return filepath.ToSlash(s.Path)
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
