// Package shape describes JSON without its values: the form that a Go type
// encodes to, or the form that some documents have.
//
// A path is written from the root, "": .name is a field, [] an element of an
// array, and {} a value of a map.
package shape

import (
	"cmp"
	"go/constant"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Shape has a field at each path.
type Shape map[string]Field

// A Field is what may stand at one path.
type Field struct {
	// Kind is object, array, map, string, boolean, any, or a Go number type.
	Kind string
	// Optional fields may be left out, and Nullable ones may be null.
	Optional, Nullable bool
	// Values are the constants of a named string type.
	Values []string
	// Keys are the constants of a map's key type.
	Keys []string
}

func (f Field) String() string {
	switch {
	case f.Optional:
		return "optional " + f.Kind
	case f.Nullable:
		return f.Kind + " or null"
	}
	return f.Kind
}

// OfType returns the shape that encoding/json gives a type. It does not go
// below a named type that opaque, which may be nil, reports.
func OfType(t types.Type, opaque func(*types.Named) bool) Shape {
	w := typeWalker{shape: Shape{}, opaque: opaque}
	w.walk("", t, Field{})
	return w.shape
}

type typeWalker struct {
	shape  Shape
	opaque func(*types.Named) bool
	open   []*types.Named // guards against recursive types
}

func (w typeWalker) walk(path string, t types.Type, field Field) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		field.Nullable = path != "" && !field.Optional
		w.walk(path, pointer.Elem(), field)
		return
	}
	closed := false
	if named, ok := types.Unalias(t).(*types.Named); ok {
		closed = slices.Contains(w.open, named) || path != "" && w.opaque != nil && w.opaque(named)
		w.open = append(slices.Clip(w.open), named)
		field.Values = Constants(named)
	}
	if m, ok := t.Underlying().(*types.Map); ok {
		if key, ok := types.Unalias(m.Key()).(*types.Named); ok {
			field.Keys = Constants(key)
		}
	}
	field.Kind = kindOf(t)
	w.shape[path] = field
	if closed || field.Kind == "any" || field.Kind == "string" {
		return
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		w.fields(path, t)
	case *types.Map:
		w.walk(path+"{}", t.Elem(), Field{})
	case interface{ Elem() types.Type }:
		w.walk(path+"[]", t.Elem(), Field{})
	}
}

func (w typeWalker) fields(path string, t *types.Struct) {
	for i := range t.NumFields() {
		field, tag := t.Field(i), reflect.StructTag(t.Tag(i)).Get("json")
		name, options, _ := strings.Cut(tag, ",")
		inner := field.Type()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem()
		}
		if embedded, ok := inner.Underlying().(*types.Struct); ok && field.Embedded() && name == "" {
			w.fields(path, embedded)
			continue
		}
		if tag == "-" || !field.Exported() {
			continue
		}
		fieldType := field.Type()
		if strings.Contains(options, "string") {
			fieldType = types.Typ[types.String]
		}
		w.walk(path+"."+cmp.Or(name, field.Name()), fieldType, Field{Optional: strings.Contains(options, "omit")})
	}
}

func kindOf(t types.Type) string {
	methods := types.NewMethodSet(types.NewPointer(t))
	switch {
	case methods.Lookup(nil, "MarshalText") != nil:
		return "string"
	case methods.Lookup(nil, "MarshalJSON") != nil:
		return "any"
	case types.Identical(t.Underlying(), types.NewSlice(types.Typ[types.Byte])):
		return "string"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		return "object"
	case *types.Map:
		return "map"
	case *types.Slice, *types.Array:
		return "array"
	case *types.Basic:
		return strings.Replace(t.Name(), "bool", "boolean", 1)
	}
	return "any"
}

// Constants returns the values of the exported string constants that a type's
// package declares with that type.
func Constants(t *types.Named) []string {
	if t.Obj().Pkg() == nil {
		return nil
	}
	var values []string
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		c, ok := scope.Lookup(name).(*types.Const)
		if ok && c.Exported() && c.Val().Kind() == constant.String && types.Identical(c.Type(), t) {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	return values
}

// Children returns the names of the fields of the object at a path, sorted.
func (s Shape) Children(path string) []string {
	var names []string
	for _, child := range slices.Sorted(maps.Keys(s)) {
		if name, ok := strings.CutPrefix(child, path+"."); ok && !strings.ContainsAny(name, ".[{") {
			names = append(names, name)
		}
	}
	return names
}

// Tagged reports whether a type is a struct with json tags, or holds such
// structs: whether it was made to be JSON.
func Tagged(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for i := range t.NumFields() {
			if _, ok := reflect.StructTag(t.Tag(i)).Lookup("json"); ok {
				return true
			}
		}
	case interface{ Elem() types.Type }:
		return Tagged(t.Elem())
	}
	return false
}
