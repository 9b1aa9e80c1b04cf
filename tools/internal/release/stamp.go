package release

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A stamp is the literal in a module's source that its binary prints as its
// version: a package-level constant or variable named version.
type stamp struct {
	file       string
	source     []byte
	start, end int // of the text between the quotes
}

func (s stamp) text() string { return string(s.source[s.start:s.end]) }

func (s stamp) version() string { return "v" + strings.TrimPrefix(s.text(), "v") }

// with returns the file with another version, spelled as the old one was.
func (s stamp) with(version string) []byte {
	if !strings.HasPrefix(s.text(), "v") {
		version = strings.TrimPrefix(version, "v")
	}
	return []byte(string(s.source[:s.start]) + version + string(s.source[s.end:]))
}

func (w *Workspace) stamps(m *Module) ([]stamp, error) {
	var stamps []stamp
	err := filepath.WalkDir(w.path(m.Name), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == "node_modules":
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		found, err := stampsIn(path)
		stamps = append(stamps, found...)
		return err
	})
	return stamps, err
}

func stampsIn(path string) ([]stamp, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var stamps []stamp
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || len(spec.Values) != 1 || !strings.EqualFold(spec.Names[0].Name, "version") {
			continue
		}
		literal, ok := spec.Values[0].(*ast.BasicLit)
		if !ok {
			continue
		}
		text, _ := strconv.Unquote(literal.Value) // empty unless it is a string
		start := positions.Position(literal.Pos()).Offset + 1
		if found := (stamp{path, source, start, start + len(text)}); checkVersion(found.version()) == nil {
			stamps = append(stamps, found)
		}
	}
	return stamps, nil
}
