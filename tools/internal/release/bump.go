package release

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Bump records the steps in the releases file, each go.mod, go.work and each
// binary's version. It returns the files that changed, and on failure leaves
// them all as they were.
func (w *Workspace) Bump(file *File, steps []Step) ([]string, error) {
	edits := map[string][]byte{}
	for _, step := range steps {
		if step.Next == "" {
			return nil, fmt.Errorf("%s is %s: %s", step.Module, step.Bump, step.Reason)
		}
		if err := w.raise(w.Module(step.Module), step.Next, edits); err != nil {
			return nil, fmt.Errorf("%s: %w", step.Module, err)
		}
		file.Releases[step.Module] = append(file.Releases[step.Module], step.Next)
	}
	edits[w.path(FileName)] = file.format()
	return w.write(edits)
}

func (w *Workspace) raise(m *Module, version string, edits map[string][]byte) error {
	if err := module.Check(m.Path, version); err != nil {
		return fmt.Errorf("%w; from v2 on, the module's path must end in its major version", err)
	}
	stamps, err := w.stamps(m)
	if err != nil {
		return err
	}
	if len(stamps) > 1 {
		return fmt.Errorf("both %s and %s declare a version; keep one and rename the other", stamps[0].file, stamps[1].file)
	}
	for _, stamp := range stamps {
		edits[stamp.file] = stamp.with(version)
	}
	for _, dependent := range w.modules {
		old := dependent.Pins[m.Name]
		if old == "" || old == version {
			continue
		}
		// Go looks up a required version unless go.work replaces exactly that one.
		err := errors.Join(
			dependent.file.AddRequire(m.Path, version),
			w.work.DropReplace(m.Path, old),
			w.work.AddReplace(m.Path, version, "./"+m.Name, ""))
		if err != nil {
			return err
		}
		w.work.Cleanup()
		edits[w.path("go.work")] = modfile.Format(w.work.Syntax)
		edits[w.path(dependent.Name+"/go.mod")] = modfile.Format(dependent.file.Syntax)
	}
	return nil
}

func (w *Workspace) write(edits map[string][]byte) (changed []string, err error) {
	originals := map[string][]byte{}
	defer func() {
		if err != nil {
			for path, original := range originals {
				err = errors.Join(err, os.WriteFile(path, original, 0o666))
			}
		}
	}()
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		original, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(original, edits[path]) {
			continue
		}
		originals[path] = original
		if err := os.WriteFile(path, edits[path], 0o666); err != nil {
			return nil, err
		}
		name, _ := filepath.Rel(w.root, path) // every path is under the root
		changed = append(changed, filepath.ToSlash(name))
	}
	return changed, nil
}
