package release

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// stampPattern matches the constant that a program prints as its version.
var stampPattern = regexp.MustCompile(`(?m)^((?:const |var |\t)[vV]ersion += "v?)(\d+\.\d+\.\d+)"`)

// stamp returns the file that holds a module's version, if one does, and its text.
func (w *Workspace) stamp(m *Module) (file, text string, err error) {
	err = fs.WalkDir(os.DirFS(w.root), m.Name, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			return err
		}
		source, err := os.ReadFile(w.path(name))
		if !stampPattern.Match(source) {
			return err
		}
		if file != "" {
			return fmt.Errorf("both %s and %s declare a version; keep one and rename the other", file, name)
		}
		file, text = name, string(source)
		return nil
	})
	return file, text, err
}
