package surface

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
)

// scripts holds ordinary uses of each program. harness.sh says how to write one.
//
//go:embed scripts/*.sh
var scripts embed.FS

// mark matches the words that a script puts in, to find them again in prose.
var mark = regexp.MustCompile(`fact[A-Z][a-z]+`)

// A step is one command that a script gave to both sides.
type step struct {
	name string
	// exact matches the JSON paths whose values must stay. If it is empty, only
	// the marks must.
	exact    string
	was, now string
	// failure is set if the working tree's program failed.
	failure string
}

// runScript runs one of the scripts, and returns what it compared.
func runScript(ctx context.Context, p Pair, name string) ([]step, error) {
	harness, _ := scripts.ReadFile("scripts/harness.sh") // without it no script runs
	script, err := scripts.ReadFile("scripts/" + name + ".sh")
	if err != nil {
		return nil, fmt.Errorf("write its script in tools/internal/surface: %w", err)
	}
	// The script needs git and the usual utilities, and runs nothing that starts a harness.
	space, err := scratch.New(ctx, p.New.tree.Scratch, os.Getenv("PATH"))
	if err != nil {
		return nil, err
	}
	space.Env = append(space.Env, "old="+p.Old.Dir, "new="+p.New.Dir)
	ran, err := space.Try(ctx, nil, "sh", "-c", string(harness)+string(script))
	if err != nil || ran.Code != 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s.sh failed in the baseline: %s", name, ran.Stderr))
	}
	var steps []step
	for _, record := range strings.Split(ran.Stdout, "\x1e")[1:] {
		field := strings.Split(record, "\x1f")
		steps = append(steps, step{field[0], field[1], field[2], field[3], field[4]})
	}
	return steps, nil
}

// diffSteps finds what the baseline showed, and the working tree does not.
func diffSteps(subject string, steps []step) (Diff, error) {
	var diff Diff
	for _, s := range steps {
		name := subject + " (" + s.name + ")"
		before := s.shown(name, s.was)
		if len(before) == 0 {
			return diff, errors.New("the baseline showed nothing of " + s.name)
		}
		if s.failure != "" {
			diff.broke(name, "now fails: %s", s.failure)
			break // the later steps build on it
		}
		diff.add(before.diff(s.shown(name, s.now)))
	}
	diff.Additions = nil // the types show those
	return diff, nil
}

func (s step) shown(name, output string) facts {
	seen := facts{}
	seen.addEach(name+" ", mark.FindAllString(output, -1))
	if s.exact == "" {
		return seen
	}
	exact := regexp.MustCompile(s.exact)
	for i, document := range shape.Parse([]byte(output)) {
		shape.Walk("", document, func(path string, value any) {
			subject := at(fmt.Sprint(name, " item ", i+1), path)
			seen[subject] = ""
			// Text with a space is for people, and may be reworded around its marks.
			if isScalar(value) && exact.MatchString(path) && !strings.Contains(fmt.Sprint(value), " ") {
				seen[fmt.Sprint(subject, " = ", value)] = ""
			}
		})
	}
	return seen
}
