package purity

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
)

// mayImport lists the siblings below a module. Any other module, such as cli or
// a client, may import these three.
var mayImport = map[string][]string{
	"contract": nil,
	"fixtures": nil,
	"profiles": {"contract"},
}

// imports reads the files themselves, so it sees tests and every platform.
func imports(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	modules, err := tree.Modules()
	if err != nil {
		return err
	}
	count := 0
	for _, module := range modules {
		files, err := tree.Files(ctx, func(f checkout.File) bool { return f.Under(module.Name) && path.Ext(f.Name) == ".go" })
		if err != nil {
			return err
		}
		count += len(files)
		below, isLibrary := mayImport[module.Name]
		if !isLibrary {
			below = []string{"contract", "fixtures", "profiles"}
		}
		for _, file := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Text, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range parsed.Imports {
				imported := strings.Trim(spec.Path.Value, "\"`")
				folder, ours := strings.CutPrefix(imported, strings.TrimSuffix(module.Path, module.Name))
				host, _, _ := strings.Cut(imported, "/")
				switch {
				case ours && !(checkout.File{Name: folder + "/"}).Under(append(slices.Clip(below), module.Name)...):
					report.Add(file.Name, "move the shared code down, or the test into tools", "imports %s, which is not below %s", folder, module.Name)
				case !ours && below == nil && !file.IsTest() && strings.Contains(host, "."):
					report.Add(file.Name, "use only the standard library in "+module.Name, "imports %s", imported)
				}
			}
		}
	}
	report.Detail = fmt.Sprintf("%d files in %d modules", count, len(modules))
	return nil
}
