package surface

import (
	"cmp"
	"context"
	"go/types"
	"path"

	"golang.org/x/tools/go/packages"
)

const migrate = "go on reading it as it was released, or raise the store's format and migrate it"

// ledger compares the ledger's types, and upgrades in the middle of a session.
func ledger(ctx context.Context, p Pair) (Diff, error) {
	diff, err := upgrade(ctx, p, "cli ledger")
	diff.add(compareEncoded(p, "ledger", func(pkg *packages.Package) bool { return pkg.Name == "ledger" }))
	return diff, err
}

// storedFiles upgrades a client that is in use. A store that keeps its format
// must also keep the fields that the script does not reach.
func storedFiles(ctx context.Context, p Pair) (Diff, error) {
	diff, err := upgrade(ctx, p, p.New.module+" store")
	before, after := p.Old.formats(), p.New.formats()
	fields := compareEncoded(p, "store", func(pkg *packages.Package) bool {
		// A store whose package is renamed, or has lost its format, is still compared.
		was, now := before[pkg.Name], after[pkg.Name]
		return pkg.Types.Scope().Lookup("formatVersion") != nil && (was == now || was == "" || now == "")
	})
	fields.Additions = nil // they are no user's concern
	diff.add(fields)
	for _, pkg := range p.New.packages {
		if now := after[pkg.Name]; now != "" && now != before[pkg.Name] {
			diff.Additions = append(diff.Additions, Change{Subject: p.New.module + " store " + pkg.Name + ".format=" + now, What: "is new"})
		}
	}
	return diff, err
}

// upgrade has the baseline write a store by the module's script, and each side
// open a copy and carry on.
func upgrade(ctx context.Context, p Pair, store string) (Diff, error) {
	steps, scriptErr := runScript(ctx, p, path.Base(p.New.module))
	diff, err := diffSteps(store+" upgrade", steps)
	for i := range diff.Breaks {
		diff.Breaks[i].Remedy = migrate
	}
	return diff, cmp.Or(scriptErr, err)
}

// formats returns the formatVersion of each package that stores files.
func (s *Side) formats() map[string]string {
	formats := map[string]string{}
	for _, pkg := range s.packages {
		if version, ok := pkg.Types.Scope().Lookup("formatVersion").(*types.Const); ok {
			formats[pkg.Name] = version.Val().String()
		}
	}
	return formats
}
