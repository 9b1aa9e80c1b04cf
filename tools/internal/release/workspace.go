package release

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// toolsModule holds the gates and the tests across modules. It has no releases.
const toolsModule = "tools"

// A Workspace is the modules that go.work uses.
type Workspace struct {
	root    string
	work    *modfile.WorkFile
	modules []*Module
}

// A Module is one module of the workspace.
type Module struct {
	// Name is its folder, such as clients/ccd.
	Name string
	// Path is its import path.
	Path string
	// Pins maps each sibling that it requires, by name, to the version.
	Pins map[string]string
	// Replaces is set if its go.mod has a replace line.
	Replaces bool

	file *modfile.File
}

// ReadWorkspace reads go.work and each go.mod under root.
func ReadWorkspace(root string) (*Workspace, error) {
	w := &Workspace{root: root}
	data, err := os.ReadFile(w.path("go.work"))
	if err != nil {
		return nil, err
	}
	if w.work, err = modfile.ParseWork("go.work", data, nil); err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, use := range w.work.Use {
		m := &Module{Name: path.Clean(use.Path), Pins: map[string]string{}}
		if data, err = os.ReadFile(w.path(m.Name + "/go.mod")); err != nil {
			return nil, err
		}
		if m.file, err = modfile.Parse(m.Name+"/go.mod", data, nil); err != nil {
			return nil, err
		}
		if m.file.Module == nil {
			return nil, fmt.Errorf("%s/go.mod has no module line", m.Name)
		}
		m.Path, m.Replaces = m.file.Module.Mod.Path, len(m.file.Replace) > 0
		names[m.Path] = m.Name
		w.modules = append(w.modules, m)
	}
	for _, m := range w.modules {
		for _, require := range m.file.Require {
			if name, ok := names[require.Mod.Path]; ok {
				m.Pins[name] = require.Mod.Version
			}
		}
	}
	return w, nil
}

// Modules returns the modules that can be released, each after those that it
// requires.
func (w *Workspace) Modules() []*Module {
	var ordered []*Module
	seen := map[string]bool{toolsModule: true}
	var visit func(*Module)
	visit = func(m *Module) {
		if seen[m.Name] {
			return
		}
		seen[m.Name] = true
		for _, sibling := range w.modules {
			if m.Pins[sibling.Name] != "" {
				visit(sibling)
			}
		}
		ordered = append(ordered, m)
	}
	for _, m := range w.modules {
		visit(m)
	}
	return ordered
}

// Module returns the module in a folder, or nil.
func (w *Workspace) Module(name string) *Module {
	if i := slices.IndexFunc(w.modules, func(m *Module) bool { return m.Name == name }); i >= 0 {
		return w.modules[i]
	}
	return nil
}

func (w *Workspace) path(name string) string {
	return filepath.Join(w.root, filepath.FromSlash(name))
}
