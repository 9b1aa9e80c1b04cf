package readiness

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
)

// mayImport lists the siblings below a module. Any other module, such as cli or
// a client, may import these three.
var mayImport = map[string][]string{
	"contract": nil,
	"fixtures": nil,
	"profiles": {"contract"},
}

// imports demands that modules depend on each other in one direction. It reads
// the files themselves, so it sees tests and every platform.
func imports(c *checkout, r *report) {
	count := 0
	for _, module := range c.modules {
		files := c.filesThat(func(f file) bool { return f.under(module.Name) && path.Ext(f.name) == ".go" })
		count += len(files)
		below, isLibrary := mayImport[module.Name]
		if !isLibrary {
			below = []string{"contract", "fixtures", "profiles"}
		}
		for _, f := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), f.name, f.text, parser.ImportsOnly)
			if err != nil {
				r.err = err
				continue
			}
			for _, spec := range parsed.Imports {
				imported := strings.Trim(spec.Path.Value, "\"`")
				folder, ours := strings.CutPrefix(imported, strings.TrimSuffix(module.Path, module.Name))
				if ours && !(file{name: folder + "/"}).under(append(slices.Clip(below), module.Name)...) {
					r.add(f.name, "move the shared code down, or the test into tools", "imports %s, which is not below %s", folder, module.Name)
				}
			}
		}
	}
	r.counted(count, "files")
}
