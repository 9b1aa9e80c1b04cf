package surface

import (
	"context"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// outputShapes compares the JSON that commands can print, with the fields that
// no sample run would show.
func outputShapes(_ context.Context, p Pair) (Diff, error) {
	return compareEncoded(p, "output", prints), nil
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
			if now.name == was.name || len(d.Breaks) == 0 {
				if bestIndex < 0 || len(d.Breaks) < len(best.Breaks) || len(d.Breaks) == len(best.Breaks) && len(d.Additions) < len(best.Additions) {
					best, bestIndex = d, i
				}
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
	before, after := facts{}, facts{}
	before.addFields(name, e.shape)
	after.addFields(name, loosened)
	return before.diff(after)
}

func (f facts) addFields(name string, s shape.Shape) {
	f.addShape(name, s)
	for path, field := range s {
		f.addEach(at(name, path)+" value ", field.Values)
	}
}

// encodedTypes finds the JSON types that are passed as an any, which is how
// every encoder and decoder takes them.
func (s *Side) encodedTypes(chosen func(*packages.Package) bool) []encoded {
	found := map[string]encoded{}
	for _, pkg := range s.packages {
		if !chosen(pkg) {
			continue
		}
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				for _, t := range typesPassedAsAny(pkg.TypesInfo, node) {
					found[t.String()] = encoded{typeName(pkg, t), shape.OfType(t, nil), found[t.String()].written || !decodes(node)}
				}
			}
		}
	}
	var all []encoded
	for _, key := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[key])
	}
	return all
}

// decodes reports whether a node is a call such as json.Unmarshal or DecodeInput.
func decodes(node ast.Node) bool {
	call, ok := node.(*ast.CallExpr)
	return ok && decoderName.MatchString(types.ExprString(call.Fun))
}

var decoderName = regexp.MustCompile(`(?i)(^|\.)(unmarshal|decode)\w*$`)

func typesPassedAsAny(info *types.Info, node ast.Node) []types.Type {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return nil
	}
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
