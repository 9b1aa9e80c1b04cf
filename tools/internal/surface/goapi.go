package surface

import (
	"context"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
)

// goAPI compares the packages that other modules can import.
func goAPI(_ context.Context, p Pair) (Diff, error) {
	before, after := p.Old.public, p.New.public
	diff := importPaths(before).diff(importPaths(after))
	for _, name := range slices.Sorted(maps.Keys(before)) {
		diff.Compared += len(exported[types.Object](before[name]))
		if after[name] == nil {
			continue
		}
		for _, change := range apidiff.Changes(before[name], after[name]).Changes {
			symbol, what, _ := strings.Cut(change.Message, ": ")
			symbol = strings.NewReplacer("(*", "", ")", "").Replace(symbol)
			list := &diff.Breaks
			if change.Compatible {
				list = &diff.Additions
			}
			*list = append(*list, Change{Subject: name + "." + symbol, What: what})
		}
	}
	return diff, nil
}

func importPaths(packages map[string]*types.Package) facts {
	paths := facts{}
	for name, pkg := range packages {
		paths[name] = "package " + pkg.Name() + " at " + pkg.Path()
	}
	return paths
}

// exported returns a package's exported objects of one kind.
func exported[T types.Object](pkg *types.Package) []T {
	var objects []T
	for _, name := range pkg.Scope().Names() {
		if object, ok := pkg.Scope().Lookup(name).(T); ok && object.Exported() {
			objects = append(objects, object)
		}
	}
	return objects
}
