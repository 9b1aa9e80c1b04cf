package surface

import (
	"context"
	"errors"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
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
func outputShapes(ctx context.Context, p Pair) (Diff, error) {
	return compareEncoded(ctx, p, "output", prints)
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
func compareEncoded(ctx context.Context, p Pair, what string, chosen func(*packages.Package) bool) (Diff, error) {
	before, after, err := both(p, func(t *source.Tree) ([]encoded, error) { return encodedTypes(ctx, t, p.Module, chosen) })
	if err != nil {
		return Diff{}, err
	}
	var diff Diff
	matched := map[int]bool{}
	for _, was := range before {
		name := p.Module + " " + what + " " + was.name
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
			diff.Additions = append(diff.Additions, Change{Subject: p.Module + " " + what + " " + now.name, What: "is new"})
		}
	}
	return diff, nil
}

func (e encoded) against(name string, now encoded) Diff {
	loosened := maps.Clone(now.shape)
	for path, field := range loosened {
		// A field that is now always there serves every reader that it did.
		if was := e.shape[path]; !field.Optional && !field.Nullable {
			field.Optional, field.Nullable = was.Optional, was.Nullable
			loosened[path] = field
		}
		// A reader that takes any number takes each integer that it did.
		if was := e.shape[path]; !now.written && field.Kind == "float64" && strings.Contains(was.Kind, "int") {
			field.Kind = was.Kind
			loosened[path] = field
		}
	}
	before, after := facts{}, facts{}
	before.addFields(name, e.shape)
	after.addFields(name, loosened)
	return before.diff(after)
}

func (f facts) addFields(name string, s shape.Shape) {
	f.addShape(name, s)
	for path, field := range s {
		for _, value := range field.Values {
			f[at(name, path)+" value "+value] = ""
		}
	}
}

// encodedTypes finds the JSON types that are passed as an any, which is how
// every encoder and decoder takes them.
func encodedTypes(ctx context.Context, t *source.Tree, module string, chosen func(*packages.Package) bool) ([]encoded, error) {
	loaded, err := t.Packages(ctx, module)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(loaded, chosen) {
		return nil, errors.New("the package that holds this surface was not found")
	}
	found := map[string]encoded{}
	for _, pkg := range loaded {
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
	return all, nil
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
