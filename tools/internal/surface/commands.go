package surface

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

// commands compares each program's commands, arguments, flags and defaults.
func commands(_ context.Context, p Pair) (Diff, error) {
	before, after := p.Old, p.New
	oldFacts, oldChoices := commandFacts(before.Commands)
	newFacts, newChoices := commandFacts(after.Commands)
	diff := oldFacts.diff(newFacts)
	// Whether a value that is no longer completed still works is for the exit codes.
	diff.Additions = append(diff.Additions, oldChoices.diff(newChoices).Additions...)
	for _, now := range after.Commands {
		if was := before.command(now.Path); was != nil {
			diff.Breaks = append(diff.Breaks, newDemands(*was, now)...)
		}
	}
	return diff, nil
}

// commandFacts lists what can be typed, and apart from that the values that are
// completed, such as each harness's id.
func commandFacts(commands []describe.Command) (seen, choices facts) {
	seen, choices = facts{}, facts{}
	for _, c := range commands {
		seen[c.Path] = ""
		choices.addEach(c.Path+" ", c.Choices)
		for _, alias := range c.Aliases {
			seen[c.Path+" (alias "+alias+")"] = ""
		}
		for _, n := range c.Arities {
			seen[fmt.Sprintf("%s (argument count %d)", c.Path, n)] = ""
		}
		for _, flag := range c.Flags {
			subject := c.Path + " --" + flag.Name
			seen[subject] = fmt.Sprintf("%s with default %q", flag.Type, flag.Default)
			choices.addEach(subject+" ", flag.Choices)
			if flag.Shorthand != "" {
				seen[subject+" as -"+flag.Shorthand] = ""
			}
		}
	}
	return seen, choices
}

// newDemands finds the additions that are not free: rules that refuse a command
// line which used to work.
func newDemands(was, now describe.Command) []Change {
	var demands []Change
	for _, flag := range now.Flags {
		if flag.Required && !was.Flag(flag.Name).Required {
			demands = append(demands, Change{Subject: now.Path + " --" + flag.Name, What: "is now required"})
		}
	}
	for _, set := range now.Refused {
		known := !slices.ContainsFunc(set, func(name string) bool { return was.Flag(name).Name == "" })
		if known && !slices.ContainsFunc(was.Refused, func(old []string) bool { return slices.Equal(old, set) }) {
			subject := strings.Join(append([]string{now.Path}, set...), " --")
			return append(demands, Change{Subject: subject, What: "now breaks a rule for a group of flags"})
		}
	}
	return demands
}

// Redirects runs a retired command, and reports whether it still exists and
// points to one that does.
func (s *Side) Redirects(ctx context.Context, from, to string) (bool, error) {
	if s.command(from) == nil || s.command(to) == nil || !strings.Contains(from, " ") {
		return false, nil
	}
	box := s.newBox(ctx)
	ran := box.run(ctx, nil, strings.Fields(from)...)
	_, target, _ := strings.Cut(to, " ")
	return ran.Code != 0 && strings.Contains(ran.Stderr, target), box.err
}

// Versions returns what each program prints as its version.
func (s *Side) Versions(ctx context.Context) (map[string]string, error) {
	box, printed := s.newBox(ctx), map[string]string{}
	for _, c := range s.Commands {
		if !strings.Contains(c.Path, " ") {
			printed[c.Path] = strings.TrimSpace(box.run(ctx, nil, c.Path, "version").Stdout)
		}
	}
	if box.err != nil {
		return nil, box.err
	}
	return printed, nil
}
