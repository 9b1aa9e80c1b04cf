package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// A Need is how far a module has moved from its newest release.
type Need int

// The needs, least first.
const (
	Unchanged Need = iota
	Edited         // its files changed, and its surface did not
	Extended       // its surface grew
	Retired        // a tombstone let something go
	Blocked        // a gate is red or inconclusive
)

var reasons = [...]string{
	Unchanged: "unchanged",
	Edited:    "its files changed",
	Extended:  "its surface grew",
	Retired:   "a tombstoned form is gone",
	Blocked:   "its freeze gate is not green",
}

// Bump names the least bump from a version that meets the need.
func (n Need) Bump(current string) string {
	if n == Retired && semver.Compare(current, "v1") >= 0 {
		return "major"
	}
	return [...]string{Unchanged: "none", Edited: "patch", Extended: "minor", Retired: "minor", Blocked: "blocked"}[n]
}

// A Step is what a plan says of one module.
type Step struct {
	Module  string `json:"module"`
	Current string `json:"current,omitempty"`
	// Bump is none, first, patch, minor, major or blocked.
	Bump   string `json:"bump"`
	Next   string `json:"next,omitempty"`
	Reason string `json:"reason"`

	// follows is set where the module needs newer siblings than it pins.
	follows bool
}

// EntersV1 reports whether the step takes a released module from v0 to v1 or later.
func (s Step) EntersV1() bool {
	return semver.Major(s.Current) == "v0" && semver.Compare(s.Next, "v1") >= 0
}

// Plan returns a step for each module that has a need, dependencies first.
// Behind maps each module that needs newer siblings than it pins to the reason.
// Chosen maps modules to the versions that they are to get in place of the
// least that would do.
func (w *Workspace) Plan(file *File, needs map[string]Need, behind, chosen map[string]string) ([]Step, error) {
	var steps []Step
	var blocked []string
	for _, m := range w.Modules() {
		step, err := w.step(m, file.Latest(m.Name), needs[m.Name], behind[m.Name])
		if err != nil {
			return nil, err
		}
		if version := chosen[m.Name]; version != "" && step.Bump != "blocked" {
			if err := step.choose(version); err != nil {
				return nil, fmt.Errorf("%s: %w", m.Name, err)
			}
		}
		// A release cannot pin a blocked sibling.
		waits := slices.DeleteFunc(slices.Clone(blocked), func(sibling string) bool { return m.Pins[sibling] == "" })
		if step.Next != "" && len(waits) > 0 {
			step.Bump, step.Next, step.Reason = "blocked", "", "waits for "+strings.Join(waits, ", ")
		}
		if step.Bump == "blocked" {
			blocked = append(blocked, m.Name)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (w *Workspace) step(m *Module, current string, need Need, behind string) (Step, error) {
	step := Step{Module: m.Name, Current: current, Bump: need.Bump(current), Reason: reasons[need], follows: behind != ""}
	var err error
	switch {
	case need == Blocked:
	case current == "":
		step.Bump, step.Reason = "first", "it has no release"
		step.Next, err = w.firstVersion(m)
	case need == Unchanged && step.follows:
		step.Bump, step.Reason = "patch", behind
	}
	step.Next = cmp.Or(step.Next, raise(current, step.Bump))
	return step, err
}

// firstVersion is the version that the source already goes by.
func (w *Workspace) firstVersion(m *Module) (string, error) {
	for _, pin := range w.pinsOf(m) {
		if checkVersion(pin) == nil {
			return pin, nil
		}
	}
	file, text, err := w.stamp(m)
	if file != "" {
		return "v" + stampPattern.FindStringSubmatch(text)[2], err
	}
	return "v0.1.0", err
}

func raise(version, bump string) string {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "v%d.%d.%d", &major, &minor, &patch) // parseFile checked its form
	return map[string]string{
		"major": fmt.Sprintf("v%d.0.0", major+1),
		"minor": fmt.Sprintf("v%d.%d.0", major, minor+1),
		"patch": fmt.Sprintf("v%d.%d.%d", major, minor, patch+1),
	}[bump]
}

func (s *Step) choose(version string) error {
	if err := checkVersion(version); err != nil {
		return err
	}
	if s.Current != "" {
		if least := cmp.Or(s.Next, raise(s.Current, "patch")); semver.Compare(version, least) < 0 {
			return fmt.Errorf("%s is too low (%s since %s); give %s or later", version, s.Reason, s.Current, least)
		}
		for _, bump := range []string{"patch", "minor", "major"} {
			if semver.Compare(version, raise(s.Current, bump)) >= 0 {
				s.Bump = bump
			}
		}
	}
	s.Next, s.Reason = version, "as given"
	return nil
}

// Select returns the steps that releasing the named modules takes: theirs,
// those of the changed siblings that they require, and those of the released
// modules that need them. With no names, it returns every step that does anything.
func (w *Workspace) Select(steps []Step, names []string) []Step {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.Bump == "none" })
	if len(names) == 0 {
		return steps
	}
	selected := map[string]bool{}
	var add func(Step)
	add = func(s Step) {
		selected[s.Module] = true
		for _, other := range steps {
			required := w.Module(s.Module).Pins[other.Module] != ""
			follows := other.follows && other.Current != "" && w.Module(other.Module).Pins[s.Module] != ""
			if (required || follows) && !selected[other.Module] {
				add(other)
			}
		}
	}
	for _, step := range steps {
		if slices.Contains(names, step.Module) {
			add(step)
		}
	}
	return slices.DeleteFunc(steps, func(s Step) bool { return !selected[s.Module] })
}
