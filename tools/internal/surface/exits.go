package surface

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

const (
	exitUsage   = 2
	unknownFlag = "--no-such-flag"
)

// exitCodes runs the baseline's command lines on both sides, and compares how
// each exits, the outline of any JSON that it prints, and its wire version.
func exitCodes(ctx context.Context, p Pair) (Diff, error) {
	inputs, err := sampleInputs(p.Old)
	if err != nil {
		return Diff{}, err
	}
	printed := p.Old.encodedTypes(prints)
	oldBox, newBox := p.Old.newProject(ctx), p.New.newProject(ctx)
	before, after := facts{}, facts{}
	var printings []printing
	for _, c := range p.Old.Commands {
		if p.New.command(c.Path) == nil {
			continue // the commands surface reports it
		}
		for _, argv := range commandLines(c) {
			for _, input := range inputs {
				was, now := oldBox.run(ctx, input.data, argv...), newBox.run(ctx, input.data, argv...)
				subject := strings.Join(argv, " ")
				if was.readStdin {
					subject += " < " + input.name
				}
				// To accept what was a usage error is an addition.
				if was.Code != exitUsage || now.Code != 0 || slices.Contains(argv, unknownFlag) {
					before.addRun(subject, was, printed)
				}
				after.addRun(subject, now, printed)
				if was.Code != exitUsage {
					printings = append(printings, printing{subject, was.Stdout, now.Stdout})
				}
				if !was.readStdin {
					break
				}
			}
		}
	}
	if err := cmp.Or(newBox.err, oldBox.err); err != nil {
		return Diff{}, err
	}
	diff, err := diffPrinted(ctx, p, printings)
	diff.add(before.diff(after))
	return diff, err
}

// addRun leaves out the keys that are optional or deeper, since data decides
// whether they are printed. The output shapes cover those.
func (f facts) addRun(subject string, ran run, printed []encoded) {
	f[subject+" (exit code)"] = fmt.Sprint(ran.Code)
	walkJSON(ran.Stdout, func(path string, value any) {
		key := strings.TrimPrefix(path, "[]")
		optional := slices.ContainsFunc(printed, func(e encoded) bool { return e.shape[key].Optional || e.shape["[]"+key].Optional })
		if path == "" {
			f[subject+" (JSON)"] = "an " + shape.KindOf(value)
		} else if !optional && strings.Count(key, ".") <= 1 && !strings.Contains(key, "[") {
			f[at(subject+" (JSON)", path)] = ""
		}
	})
}

type input struct {
	name string
	data []byte
}

// sampleInputs returns two bad inputs, and a valid document of each kind.
func sampleInputs(s *Side) ([]input, error) {
	cases, err := corpusCases(s)
	inputs := []input{{"text", []byte("not JSON")}, {"{}", []byte("{}")}}
	for _, c := range cases {
		isDocument := strings.Contains(string(c.Data), `_version"`)
		if c.Expect == "valid" && isDocument && !slices.ContainsFunc(inputs, func(i input) bool { return i.name == c.Kind }) {
			inputs = append(inputs, input{c.Kind, c.Data})
		}
	}
	return inputs, err
}

// commandLines returns a plain call of a command, that call with each choice
// and each switch in turn, one with an unknown flag, and the command's examples.
func commandLines(c describe.Command) [][]string {
	call := func(argument string, extra ...string) []string {
		argv := strings.Fields(c.Path)
		if len(c.Arities) > 0 {
			argv = append(argv, slices.Repeat([]string{argument}, c.Arities[0])...)
		}
		for _, flag := range c.Flags {
			switch name := "--" + flag.Name; {
			case slices.Contains(extra, name):
			case flag.Name == "profile":
				argv = append(argv, name, profileFile)
			case flag.Required || flag.Name == "host":
				argv = append(argv, name, first(flag.Choices))
			}
		}
		return append(argv, extra...)
	}
	lines := [][]string{call(first(c.Choices)), call(first(c.Choices), unknownFlag)}
	for _, choice := range c.Choices {
		lines = append(lines, call(choice))
	}
	for _, flag := range c.Flags {
		if flag.Type == "bool" {
			lines = append(lines, call(first(c.Choices), "--"+flag.Name))
		}
		for _, choice := range flag.Choices {
			lines = append(lines, call(first(c.Choices), "--"+flag.Name, choice))
		}
	}
	for example := range strings.Lines(c.Example) {
		// Only those that need no shell, and name nothing outside the sandbox.
		if example = strings.TrimSpace(example); strings.HasPrefix(example, c.Path) && !strings.ContainsAny(example, "|<>$'\"\\#~/;&") && !strings.Contains(example, "..") {
			lines = append(lines, strings.Fields(example))
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(lines, func(argv []string) bool {
		line := strings.Join(argv, " ")
		repeated := seen[line]
		seen[line] = true
		// By convention --follow and --watch run until they are interrupted, and so have no exit code.
		return repeated || slices.ContainsFunc(c.Flags, func(flag describe.Flag) bool {
			given := slices.Contains(argv, "--"+flag.Name) || slices.Contains(argv, "-"+flag.Shorthand)
			return given && (flag.Name == "follow" || flag.Name == "watch")
		})
	})
}

func first(choices []string) string { return append(slices.Clip(choices), "x")[0] }
