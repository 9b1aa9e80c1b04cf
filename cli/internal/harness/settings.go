package harness

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Settings is the [Installer] for a harness that lists command hooks in a
// settings file.
type Settings struct {
	// Host is the adapter id.
	Host   string
	File   func(Place) string
	Layout asset.Layout
	// Editor, if set, takes the place of Layout, for a format that asset lacks.
	Editor Editor
	// Shell is set where a shell runs the command, which then gets a guard.
	Shell bool
	// Windows is how the harness runs the command there.
	Windows Windows
	// NoticeHook is the hook at which the guard reports a missing program.
	NoticeHook string
	// Named is set where an entry takes a name. It is lifeloop-<profile id>.
	Named bool

	// roots is set for a file in a plugin, and is its [Plugin.Roots].
	roots []string
	// alwaysNotice adds an entry for NoticeHook even if the profile needs none.
	alwaysNotice bool
}

// An Editor reads and edits a file's hooks, as [asset.Layout] does.
type Editor interface {
	Entries(file []byte) ([]asset.Entry, error)
	Merge(file []byte, want []asset.Entry, owns func(command string) bool) ([]byte, error)
}

func (s Settings) editor() Editor {
	if s.Editor != nil {
		return s.Editor
	}
	return s.Layout
}

// Find implements [Installer].
func (s Settings) Find(draft *Draft, place Place) ([]Install, error) {
	path := s.File(place)
	file, err := draft.Read(path)
	if err != nil {
		return nil, err
	}
	entries, err := s.editor().Entries(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var installs []Install
	for _, entry := range entries {
		invocation, ok := s.recognize(place, entry.Command)
		if !ok {
			continue
		}
		if here, ok := s.parse(place, s.command(place, entry)); ok {
			invocation = here
		}
		i := slices.IndexFunc(installs, func(in Install) bool { return in.Invocation.Profile == invocation.Profile })
		if i < 0 {
			i, installs = len(installs), append(installs, Install{Place: place, File: path, Invocation: invocation})
		}
		installs[i].Entries = append(installs[i].Entries, entry)
		if s.wrongShell(place, entry) {
			installs[i].WrongShell = append(installs[i].WrongShell, entry.Hook)
		}
	}
	return installs, nil
}

// parse knows Lifeloop's own command line, for any shell. A plugin's file may also hold those of other harnesses.
func (s Settings) parse(place Place, command string) (asset.Invocation, bool) {
	invocation, ok := s.parsePOSIX(place, command)
	// PowerShell alone keeps the backslashes of a bare command.
	if windows, isWindows := winshell.Parse(command, s.plugin(place)); isWindows && (!ok || place.PowerShell) {
		invocation, ok = windows, true
	}
	return invocation, ok && (s.roots == nil || invocation.Host == s.Host)
}

func (s Settings) parsePOSIX(place Place, command string) (asset.Invocation, bool) {
	if s.roots == nil {
		return asset.ParseInvocation(command)
	}
	return s.plugin(place).Parse(command, s.roots[1:]...)
}

// plugin is nil for a file that is in none.
func (s Settings) plugin(place Place) *asset.Plugin {
	if s.roots == nil {
		return nil
	}
	return &asset.Plugin{Dir: place.PluginDir, Variable: s.roots[0]}
}

// recognize knows Lifeloop's own command line, and those of built-in profiles.
func (s Settings) recognize(place Place, command string) (asset.Invocation, bool) {
	if invocation, ok := s.parse(place, command); ok {
		return invocation, true
	}
	for _, id := range profiles.Builtins() {
		if profile, err := profiles.Load("", id); err == nil && matches(profile.HookCommand[s.Host], command) {
			return asset.Invocation{Host: s.Host, Profile: id}, true
		}
	}
	return asset.Invocation{}, false
}

// RunsLifeloop reports whether a command is an entry that Lifeloop renders, for
// any harness and however it is wrapped.
func RunsLifeloop(command string) bool {
	// The program may have any name, but then the entry has its guard.
	ours := strings.Contains(strings.ToLower(command), "lifeloop") || strings.Contains(command, "command -v ") || winshell.Guarded(command)
	if ours && strings.Contains(command, " hook --") && strings.Contains(command, " --host") && strings.Contains(command, " --profile") {
		return true
	}
	return strings.Contains(command, " --") && slices.ContainsFunc(builtinTemplates(), func(template string) bool { return matches(template, command) })
}

// builtinTemplates all have flags, which spares most commands the reading of them.
var builtinTemplates = sync.OnceValue(func() (templates []string) {
	for _, id := range profiles.Builtins() {
		if profile, err := profiles.Load("", id); err == nil {
			templates = slices.AppendSeq(templates, maps.Values(profile.HookCommand))
		}
	}
	return templates
})

// Add implements [Installer].
func (s Settings) Add(draft *Draft, place Place, attachment Attachment) error {
	want := s.entries(place, attachment, s.installed(draft, place, attachment))
	err := s.merge(draft, place, want, func(command string) bool {
		return s.owns(place, attachment, command) ||
			slices.ContainsFunc(attachment.Profile.Replaces, func(template string) bool { return matches(template, command) })
	})
	if err == nil {
		return nil
	}
	snippet, snippetErr := s.editor().Merge(nil, want, func(string) bool { return false })
	if snippetErr != nil {
		return err
	}
	return &Refusal{err, string(snippet)}
}

// Outdated implements [Installer].
func (s Settings) Outdated(place Place, attachment Attachment) bool {
	draft := &Draft{}
	installs, _ := s.Find(draft, place) // a file that cannot be read holds no install
	i := slices.IndexFunc(installs, func(in Install) bool { return attachment.Owns(in.Invocation) })
	if i < 0 {
		return false
	}
	earlier := attachment.Earlier(func(hook string) bool {
		return slices.ContainsFunc(installs[i].Entries, func(e asset.Entry) bool { return e.Hook == hook })
	})
	return len(earlier.Hooks) < len(attachment.Hooks) && s.Add(draft, place, earlier) == nil && len(draft.Changes()) == 0
}

// A Refusal is a file that cannot be edited safely.
type Refusal struct {
	Err error
	// Snippet is what the operator can merge in by hand.
	Snippet string
}

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

// Remove implements [Installer].
func (s Settings) Remove(draft *Draft, place Place, attachment Attachment) error {
	return s.merge(draft, place, nil, func(command string) bool { return s.owns(place, attachment, command) })
}

func (s Settings) merge(draft *Draft, place Place, want []asset.Entry, owns func(string) bool) error {
	path := s.File(place)
	file, err := draft.Read(path)
	if err != nil {
		return err
	}
	merged, err := s.editor().Merge(file, want, owns)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if _, err := os.Readlink(path); err == nil && merged == nil && file != nil {
		merged = []byte("{}\n") // a link, and the file that it names, are the operator's
		if s.Editor != nil {
			merged = []byte{}
		}
	}
	return draft.Write(path, merged)
}

func (s Settings) owns(place Place, attachment Attachment, command string) bool {
	if invocation, ok := s.parse(place, command); ok && attachment.Owns(invocation) {
		return true
	}
	return attachment.Profile != nil && matches(attachment.Profile.HookCommand[s.Host], command)
}

// installed returns the entries that an attachment has now.
func (s Settings) installed(draft *Draft, place Place, attachment Attachment) []asset.Entry {
	file, _ := draft.Read(s.File(place)) // the merge reports a broken file
	entries, _ := s.editor().Entries(file)
	return slices.DeleteFunc(entries, func(e asset.Entry) bool { return !s.owns(place, attachment, e.Command) })
}

func (s Settings) entries(place Place, attachment Attachment, installed []asset.Entry) []asset.Entry {
	profile, hooks := attachment.Profile, attachment.Hooks
	if s.alwaysNotice && !slices.ContainsFunc(hooks, func(hook Hook) bool { return hook.Name == s.NoticeHook }) {
		hooks = append([]Hook{{Name: s.NoticeHook}}, hooks...)
	}
	var entries []asset.Entry
	for _, hook := range hooks {
		entry := asset.Entry{Hook: hook.Name, Timeout: hook.EntryTimeout(profile.Timeout())}
		entry.Matcher, entry.OwnsMatcher = attachment.Matchers[hook.Name]
		if template := profile.HookCommand[s.Host]; template != "" {
			entry.Command = strings.ReplaceAll(template, hookPlaceholder, profile.HookNames[hook.Name])
		} else {
			line := winshell.Line{Invocation: attachment.Invocation, Plugin: s.plugin(place), Notice: hook.Name == s.NoticeHook, Failure: 1}
			if hook.FailureDenies { // a fault of ours must not stop every tool
				line.Failure = 0
			}
			entry = s.render(place, entry, line, installed)
		}
		if s.Named {
			entry.Name = "lifeloop-" + profile.ID
		}
		entries = append(entries, entry)
	}
	return entries
}

const hookPlaceholder = "{hook}"

// matches reports whether a command is a template with one word for {hook}.
func matches(template, command string) bool {
	before, _, _ := strings.Cut(template, hookPlaceholder)
	rest, ok := strings.CutPrefix(command, before)
	if template == "" || !ok {
		return false
	}
	word, _, _ := strings.Cut(rest, " ")
	for end := range len(word) + 1 {
		if strings.ReplaceAll(template, hookPlaceholder, word[:end]) == command {
			return true
		}
	}
	return false
}
