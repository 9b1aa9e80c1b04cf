package harness

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// A Config is how Lifeloop is installed in one harness, and what can keep the
// harness from running it.
type Config struct {
	// Program is the harness's command. Its --version prints its version.
	Program string

	// Scopes lists where the harness takes hooks from. The first is the default.
	Scopes []Scope

	// Installer is [Settings] where the harness runs commands.
	Installer Installer

	// Plugin is the installer at plugin scope, where Scopes has that.
	Plugin *Plugin

	// Shell returns the shell that runs hooks. It is nil where there is none, or
	// it reads no start-up file.
	Shell func() string

	// AnyEncoding is set where the harness also reads settings that are not UTF-8.
	AnyEncoding bool

	// Pins is set where the harness trusts each hook by its command line.
	Pins bool

	// Check finds the harness's own reasons not to run an install: trust,
	// consent and off switches. It reads files through draft, so that a preview
	// can say what will be left to do once its changes are made.
	Check func(draft *Draft, install Install) []Finding

	// Note, if set, is what an operator should know after any change, such as
	// that the harness needs a restart.
	Note string
	// InstallNote is like Note, but is left out of a removal.
	InstallNote string
	// WindowsNote is like InstallNote, for a team's settings that are written for Windows.
	WindowsNote string
}

// InstallerAt returns the installer for a place's scope.
func (c *Config) InstallerAt(place Place) Installer {
	if place.Scope == ScopePlugin {
		return c.Plugin
	}
	return c.Installer
}

// An Installer edits a draft of a harness's files.
type Installer interface {
	// Find returns one install for each profile that is attached at a place.
	Find(draft *Draft, place Place) ([]Install, error)

	// Add attaches a profile, in place of whatever the attachment owns. Adding
	// it again changes nothing, which is how drift is found.
	Add(draft *Draft, place Place, attachment Attachment) error

	// Outdated reports whether the attachment is installed just as an earlier
	// release rendered it, and not as this one would.
	Outdated(place Place, attachment Attachment) bool

	// Remove takes out whatever the attachment owns.
	Remove(draft *Draft, place Place, attachment Attachment) error
}

// A Scope is whose settings hold an install.
type Scope string

// The scopes.
const (
	ScopeProject Scope = "project" // shared with the team
	ScopeLocal   Scope = "local"   // one person's, in one project
	ScopeUser    Scope = "user"    // one person's, everywhere
	ScopePlugin  Scope = "plugin"  // a tool's, for whoever installs it
)

// InProject reports whether the scope's settings are kept in the project that they serve.
func (s Scope) InProject() bool { return s == ScopeProject || s == ScopeLocal }

// A Place is one scope on this machine. Its folders are absolute.
type Place struct {
	Scope   Scope
	Project string
	Home    string
	// WorkDir is where the operator is, and so where the harness would start.
	// It is Project or below it.
	WorkDir string
	Getenv  func(string) string
	// PowerShell is set where entries, scripts and fixes are for Windows.
	PowerShell bool
	// PluginDir and PluginID are set at plugin scope. In a preview they are Project
	// and the name for a new manifest. Otherwise they are the harness's copy, and its id there.
	PluginDir, PluginID string
}

// Dir returns the folder that a variable names, or else the one below Home.
func (p Place) Dir(variable string, belowHome ...string) string {
	if dir := p.Getenv(variable); dir != "" {
		if filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
		return filepath.Join(p.WorkDir, dir)
	}
	return filepath.Join(p.Home, filepath.Join(belowHome...))
}

// An Attachment is one profile, ready to install.
type Attachment struct {
	// Profile is nil only in a removal, when its file is gone or broken.
	Profile    *profiles.Profile
	Invocation asset.Invocation
	// Hooks are the native hooks that the profile needs.
	Hooks []Hook
	// Matchers has an element for each of them whose entry's matcher is Lifeloop's
	// to set. It is empty for one that must get every call.
	Matchers map[string]string
	// Runs is the absolute path of the hooks file that the profile runs, if it has one.
	Runs string
	// Owns reports whether an installed command line is for this same profile,
	// perhaps under another path.
	Owns func(asset.Invocation) bool
}

// Earlier returns the attachment with only the hooks that every release
// installed, and those that installed reports.
func (a Attachment) Earlier(installed func(hook string) bool) Attachment {
	a.Hooks = slices.DeleteFunc(slices.Clone(a.Hooks), func(hook Hook) bool {
		optional := (overlap(hook.Improves, a.Profile.Events) || hook.summarizesFor(a.Profile)) && !overlap(hook.Serves, a.Profile.Events)
		return optional && !installed(hook.Name)
	})
	return a
}

// An Install is one profile as it is found in a harness's files.
type Install struct {
	Place Place
	// File is the settings file or the plugin that runs the hook.
	File string
	// Invocation has no Bin where the profile installs a command of its own.
	Invocation asset.Invocation
	// Entries is empty for a plugin.
	Entries []asset.Entry
	// WrongShell lists the hooks whose entries the shell at Place would fail on.
	WrongShell []string
}

// A Finding is one fault, and how to mend it.
type Finding struct {
	// Code names the kind of fault in snake case. Scripts rely on it.
	Code string `json:"code"`
	// Severity is Broken where hooks do not run or do not deliver.
	Severity Severity `json:"severity"`
	// Message says what is wrong, in a sentence.
	Message string `json:"message"`
	// Fix is the step that mends it, in a sentence.
	Fix string `json:"fix"`
	// Command, if set, carries out Fix in a POSIX shell. It is translated for PowerShell when printed.
	Command string `json:"command,omitempty"`
}

// A Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Broken  Severity = "broken"
	Warning Severity = "warning"
)

// Unreadable is the finding for a file that the harness cannot read either.
func Unreadable(path string, err error) Finding {
	if errors.Is(err, errors.ErrUnsupported) {
		return PastLimit(fmt.Errorf("%s: %w", path, err))
	}
	return Finding{
		Code: "settings_unreadable", Severity: Broken,
		Message: fmt.Sprintf("The harness cannot use %s: %v.", path, err),
		Fix:     "Mend that file.",
	}
}

// PastLimit is the finding for a file that only Lifeloop refuses, which err names.
func PastLimit(err error) Finding {
	return Finding{
		Code: "settings_not_read", Severity: Warning,
		Message: fmt.Sprintf("Lifeloop cannot check this file's hooks, and takes the defaults for its compaction settings: %v.", err),
		Fix:     "Make that file smaller.",
	}
}

// Subdirectory finds a start below the project root, for a harness that reads
// project settings only from the folder that it starts in.
func Subdirectory(program string, place Place) []Finding {
	if place.Scope != ScopeProject || place.WorkDir == place.Project {
		return nil
	}
	return []Finding{{
		Code: "subdirectory", Severity: Broken,
		Message: fmt.Sprintf("Started here, below the project root, %s ignores the project's hooks without a word.", program),
		Fix:     "Start it in the project root:",
		Command: shellquote.Join("cd", place.Project),
	}}
}
