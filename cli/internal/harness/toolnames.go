package harness

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// ToolNames lists a harness's names for the tools of each kind. A name that ends
// in * stands for all that start with it. Any tool that is not listed is other.
// An empty list says that the harness has no tool of that kind.
type ToolNames map[contract.ToolKind][]string

// Kind returns the kind of the tool with that name.
func (t ToolNames) Kind(name string) contract.ToolKind {
	for _, kind := range contract.ToolKind("").Values() {
		for _, listed := range t[kind] {
			if prefix, isPrefix := strings.CutSuffix(listed, "*"); name == listed || isPrefix && strings.HasPrefix(name, prefix) {
				return kind
			}
		}
	}
	return contract.ToolOther
}

// Matcher returns the regular expression that keeps a hook's entry to the tools
// that a profile wants, or "" if it needs every call.
func (a *Adapter) Matcher(hook Hook, profile *profiles.Profile) string {
	everyCall := profile.Subscribes(contract.EventContextPressureObserved) && overlap(hook.Improves, Pressure)
	if !hook.Matches || everyCall || len(profile.Tools) == 0 {
		return ""
	}
	var patterns []string
	for _, kind := range contract.ToolKind("").Values() {
		if !profile.WantsTool(kind) {
			continue
		}
		// Only a call itself shows whether it is of such a kind.
		if a.ToolNames[kind] == nil {
			return ""
		}
		for _, name := range a.ToolNames[kind] {
			patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*"))
		}
	}
	return "^(" + strings.Join(patterns, "|") + ")$"
}

// SetEdits gives a tool its edits and their paths, made absolute from a folder.
func SetEdits(tool *contract.Tool, dir string, edits ...contract.Edit) {
	for _, edit := range edits {
		edit.Path = Absolute(dir, edit.Path)
		tool.Edits = append(tool.Edits, edit)
		if !slices.Contains(tool.Paths, edit.Path) {
			tool.Paths = append(tool.Paths, edit.Path)
		}
	}
}
