package surface

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// fixtureShapes compares the files that the module embeds, and their shapes.
func fixtureShapes(_ context.Context, p Pair) (Diff, error) {
	return compareFacts(p, func(s *Side, seen facts) error {
		for _, pkg := range s.packages {
			for _, path := range pkg.EmbedFiles {
				data, err := os.ReadFile(path)
				if err != nil {
					return err
				}
				name, _ := filepath.Rel(pkg.Module.Dir, path) // a module embeds only its own files
				seen.addFixture(s.module+"/"+filepath.ToSlash(name), string(data))
			}
		}
		return nil
	})
}

func (f facts) addFixture(name, text string) {
	f[name] = ""
	if strings.Contains(name, "/manifests/") {
		return // its claims come and go with its adapter_version, and its form is the wire's
	}
	f.addKinds(name, text)
	folder, isIndex := strings.CutSuffix(name, "/index.json")
	walkJSON(text, func(path string, value any) {
		switch word, isWord := value.(string); {
		case isIndex && strings.HasSuffix(path, ".path"):
			f[folder+"/"+word+" in the index"] = ""
		// These decide what a consumer must do with a conformance case.
		case isWord && (path == ".kind" || path == ".expect"):
			f[at(name, path)] = word
		}
	})
}
