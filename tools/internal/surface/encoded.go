package surface

import (
	"cmp"
	"context"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
)

// prints reports whether a package defines commands, or is the one that streams a preview for them.
func prints(pkg *packages.Package) bool {
	return pkg.Imports[cobraPath] != nil || pkg.Name == "preview"
}

func embedsBridge(pkg *packages.Package) bool {
	return slices.ContainsFunc(pkg.EmbedFiles, func(name string) bool { return filepath.Ext(name) == ".js" })
}

// jsonTypes returns a surface for the JSON types of the chosen packages. It has
// the fields that no sample run or recording would show.
func jsonTypes(name, what string, chosen func(*packages.Package) bool) Surface {
	return Surface{name, func(_ context.Context, p Pair) (Diff, error) { return compareEncoded(p, what, chosen), nil }}
}

// An encoded is a type that a package hands to an encoder or a decoder.
type encoded struct {
	name  string
	shape shape.Shape
	// written is set unless the type is only decoded into.
	written bool
}

// compareEncoded checks that for each JSON type of the chosen packages, the
// working tree has one with all its fields. The types are internal, and so may
// be renamed or moved.
func compareEncoded(p Pair, what string, chosen func(*packages.Package) bool) Diff {
	before, after := p.Old.encodedTypes(chosen), p.New.encodedTypes(chosen)
	prefix := p.New.module + " " + what + " "
	var diff Diff
	matched := map[int]bool{}
	for _, was := range before {
		name := prefix + was.name
		best, bestIndex := was.against(name, encoded{}), -1
		for i, now := range after {
			d := was.against(name, now)
			// Another type stands in only if it has every field.
			fits := now.name == was.name || len(d.Breaks) == 0
			closer := cmp.Or(len(d.Breaks)-len(best.Breaks), len(d.Additions)-len(best.Additions)) < 0
			if fits && (bestIndex < 0 || closer) {
				best, bestIndex = d, i
			}
		}
		matched[bestIndex] = true
		diff.add(best)
	}
	for i, now := range after {
		if !matched[i] && !slices.ContainsFunc(before, func(was encoded) bool { return len(now.against("", was).Breaks) == 0 }) {
			diff.Additions = append(diff.Additions, Change{Subject: prefix + now.name, What: "is new"})
		}
	}
	return diff
}

func (e encoded) against(name string, now encoded) Diff {
	loosened := maps.Clone(now.shape)
	for path, field := range loosened {
		was := e.shape[path]
		// A field that is now always there serves every reader that it did.
		if !field.Optional && !field.Nullable {
			field.Optional, field.Nullable = was.Optional, was.Nullable
		}
		// A reader that takes any number takes each integer that it did.
		if !now.written && field.Kind == "float64" && strings.Contains(was.Kind, "int") {
			field.Kind = was.Kind
		}
		loosened[path] = field
	}
	return fieldFacts(name, e.shape).diff(fieldFacts(name, loosened))
}

func fieldFacts(name string, s shape.Shape) facts {
	seen := facts{}
	seen.addShape(name, s)
	for path, field := range s {
		seen.addEach(at(name, path)+" value ", field.Values)
	}
	return seen
}

// encodedTypes finds the JSON types that are passed as an any, which is how
// every encoder and decoder takes them.
func (s *Side) encodedTypes(chosen func(*packages.Package) bool) []encoded {
	found := map[string]encoded{}
	for _, pkg := range s.packages {
		if !chosen(pkg) {
			continue
		}
		for call := range inspector.All[*ast.CallExpr](inspector.New(pkg.Syntax)) {
			decodes := decoderName.MatchString(types.ExprString(call.Fun))
			for _, t := range typesPassedAsAny(pkg.TypesInfo, call) {
				found[t.String()] = encoded{typeName(pkg, t), shape.OfType(t, nil), found[t.String()].written || !decodes}
			}
		}
	}
	var all []encoded
	for _, key := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[key])
	}
	return all
}

// decoderName matches a function such as json.Unmarshal or DecodeInput.
var decoderName = regexp.MustCompile(`(?i)(^|\.)(unmarshal|decode)\w*$`)

func typesPassedAsAny(info *types.Info, call *ast.CallExpr) []types.Type {
	signature, ok := info.TypeOf(call.Fun).(*types.Signature)
	if !ok || signature.Variadic() {
		return nil
	}
	var passed []types.Type
	for i, arg := range call.Args {
		t := info.TypeOf(arg)
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if param, ok := signature.Params().At(i).Type().Underlying().(*types.Interface); ok && param.Empty() && shape.Tagged(t) {
			passed = append(passed, t)
		}
	}
	return passed
}

func typeName(user *packages.Package, t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return t.Obj().Pkg().Name() + "." + t.Obj().Name()
	case interface{ Elem() types.Type }:
		return typeName(user, t.Elem())
	}
	return user.Name + ".struct"
}
