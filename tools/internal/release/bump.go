package release

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Bump records the steps, which are in a plan's order, and writes their notes
// from each module's changes. A module that is bumped comes to pin its siblings'
// newest releases, which are what it was tested with; the others keep their pins.
// Bump returns the files that changed, and on failure leaves them all as they were.
func (w *Workspace) Bump(ctx context.Context, h *History, steps []Step, changes map[string][]string) ([]string, error) {
	b := bump{Workspace: w, history: h, originals: map[string][]byte{}}
	for _, step := range steps {
		b.fail(step.Module, b.release(ctx, step, changes[step.Module]))
	}
	if tools := w.Module(toolsModule); tools != nil {
		b.pinNewest(ctx, tools)
	}
	b.replacePins()
	listing, _ := json.MarshalIndent(h.File, "", "  ") // strings always encode
	b.write(FileName, string(listing)+"\n")
	if b.err == nil {
		return slices.Sorted(maps.Keys(b.originals)), nil
	}
	for name, original := range b.originals {
		if original == nil {
			b.fail(name, os.Remove(w.path(name)))
		} else {
			b.fail(name, os.WriteFile(w.path(name), original, 0o666))
		}
	}
	return nil, b.err
}

// A bump writes as it goes, since a module's checksum covers its edited files.
type bump struct {
	*Workspace
	history *History
	// originals holds each edited file as it was, and nil for a new one.
	originals map[string][]byte
	err       error
}

func (b *bump) fail(subject string, err error) {
	if err != nil {
		b.err = errors.Join(b.err, fmt.Errorf("%s: %w", subject, err))
	}
}

func (b *bump) write(name, text string) {
	original, _ := os.ReadFile(b.path(name)) // nil for a new file
	if b.err != nil || string(original) == text {
		return
	}
	b.originals[name] = original
	b.fail(name, os.MkdirAll(filepath.Dir(b.path(name)), 0o777))
	b.fail(name, os.WriteFile(b.path(name), []byte(text), 0o666))
}

func (b *bump) release(ctx context.Context, step Step, changes []string) error {
	m := b.Module(step.Module)
	if step.Next == "" {
		return fmt.Errorf("it is %s: %s", step.Bump, step.Reason)
	}
	if err := module.Check(m.Path, step.Next); err != nil {
		return fmt.Errorf("%w; from v2 on, the module's path must end in its major version", err)
	}
	file, text, err := b.stamp(m)
	if file != "" {
		b.write(file, stampPattern.ReplaceAllString(text, "${1}"+step.Next[1:]+`"`))
	}
	raised := b.pinNewest(ctx, m)
	b.write("releases/"+path.Base(m.Name)+"-"+step.Next+".md", step.notes(slices.Concat(changes, raised), file != ""))
	b.history.Releases[m.Name] = append(b.history.Releases[m.Name], step.Next)
	return err
}

// pinNewest returns a change for each pin that it raised.
func (b *bump) pinNewest(ctx context.Context, m *Module) (raised []string) {
	for _, sibling := range slices.Sorted(maps.Keys(m.Pins)) {
		if newest := b.history.Latest(sibling); newest != "" && newest != m.Pins[sibling] {
			b.fail(m.Name, m.file.AddRequire(b.Module(sibling).Path, newest))
			m.Pins[sibling] = newest
			raised = append(raised, "pin: "+sibling+" "+newest)
		}
	}
	b.write(m.Name+"/go.mod", string(modfile.Format(m.file.Syntax)))
	sums, err := b.Sums(ctx, b.history, m)
	b.fail(m.Name, err)
	b.write(m.Name+"/go.sum", sums.Text)
	return raised
}

// replacePins gives go.work one replace line for each version of a sibling that
// is pinned, since Go looks up any other.
func (b *bump) replacePins() {
	for _, sibling := range b.modules {
		pins := b.pinsOf(sibling)
		for _, line := range slices.Clone(b.work.Replace) {
			if line.Old.Path == sibling.Path && !slices.Contains(pins, line.Old.Version) {
				b.fail("go.work", b.work.DropReplace(line.Old.Path, line.Old.Version))
			}
		}
		for _, pin := range pins {
			b.fail("go.work", b.work.AddReplace(sibling.Path, pin, "./"+sibling.Name, ""))
		}
	}
	b.work.Cleanup()
	b.write("go.work", string(modfile.Format(b.work.Syntax)))
}

// pinsOf returns the version at which each dependent requires a module.
func (w *Workspace) pinsOf(m *Module) []string {
	var pins []string
	for _, dependent := range w.modules {
		if pin := dependent.Pins[m.Name]; pin != "" {
			pins = append(pins, pin)
		}
	}
	return pins
}
