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
	oldFacts, oldChoices := commandFacts(before.commands)
	newFacts, newChoices := commandFacts(after.commands)
	diff := oldFacts.diff(newFacts)
	// Whether a value that is no longer completed still works is for the exit codes.
	diff.Additions = append(diff.Additions, oldChoices.diff(newChoices).Additions...)
	for _, now := range after.commands {
		if was, ok := before.command(now.Path); ok {
			diff.Breaks = append(diff.Breaks, newDemands(was, now)...)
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
	old := map[string]describe.Flag{}
	for _, flag := range was.Flags {
		old[flag.Name] = flag
	}
	var demands []Change
	for _, flag := range now.Flags {
		subject := now.Path + " --" + flag.Name
		if flag.Required && !old[flag.Name].Required {
			demands = append(demands, Change{Subject: subject, What: "is now required"})
		}
		for _, group := range flag.Groups {
			if tightens(group, flag.Name, old) {
				what := fmt.Sprintf("is now %s with --%s", strings.ReplaceAll(group.Rule, "_", " "), strings.Join(group.Flags, ", --"))
				demands = append(demands, Change{Subject: subject, What: what})
			}
		}
	}
	return demands
}

func tightens(group describe.Group, name string, old map[string]describe.Flag) bool {
	was, existed := old[name]
	hadRule := func(holds func(describe.Group) bool) bool {
		return slices.ContainsFunc(was.Groups, func(g describe.Group) bool { return g.Rule == group.Rule && holds(g) })
	}
	if group.Rule == "one_required" {
		// A wider choice demands less, so any member may show that there was one.
		return !slices.ContainsFunc(group.Flags, func(member string) bool {
			return old[member].Required || slices.ContainsFunc(old[member].Groups, func(g describe.Group) bool {
				return g.Rule == group.Rule && !slices.ContainsFunc(g.Flags, func(f string) bool { return !slices.Contains(group.Flags, f) })
			})
		})
	}
	return existed && slices.ContainsFunc(group.Flags, func(other string) bool {
		_, otherExisted := old[other]
		if other == name || group.Rule == "mutually_exclusive" && !otherExisted {
			return false
		}
		return !hadRule(func(g describe.Group) bool { return slices.Contains(g.Flags, other) })
	})
}

// Redirects runs a retired command, and reports whether it still exists and
// points to one that does.
func (s *Side) Redirects(ctx context.Context, from, to string) (bool, error) {
	_, fromExists := s.command(from)
	_, toExists := s.command(to)
	if !fromExists || !toExists || !strings.Contains(from, " ") {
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
	for _, c := range s.commands {
		if !strings.Contains(c.Path, " ") {
			printed[c.Path] = strings.TrimSpace(box.run(ctx, nil, c.Path, "version").Stdout)
		}
	}
	if box.err != nil {
		return nil, box.err
	}
	return printed, nil
}
