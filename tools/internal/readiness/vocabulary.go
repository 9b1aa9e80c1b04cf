package readiness

import (
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// A vocabulary is a closed set of words that a user can meet: the constants of
// an exported string type.
type vocabulary struct {
	owner  types.Object
	values []string
	// public is set for those of the wire and of profiles, which list themselves.
	public bool
	// fields are the JSON fields that hold a value, or a list of them.
	fields []string
}

func (v vocabulary) name() string { return v.owner.Pkg().Name() + "." + v.owner.Name() }

func vocabulariesOf(loaded []*packages.Package) []vocabulary {
	fields := jsonFields(loaded)
	var all []vocabulary
	for _, pkg := range loaded {
		scope := pkg.Types.Scope()
		for _, name := range scope.Names() {
			owner, isType := scope.Lookup(name).(*types.TypeName)
			if !isType || !owner.Exported() {
				continue
			}
			v := vocabulary{owner: owner, values: constantsOf(owner), fields: fields[owner.Type().String()]}
			v.public = source.Public(pkg) && types.NewMethodSet(owner.Type()).Lookup(nil, "Values") != nil
			if len(v.values) > 0 && (v.public || len(v.fields) > 0) {
				all = append(all, v)
			}
		}
	}
	return all
}

func constantsOf(owner types.Object) []string {
	var values []string
	for _, name := range owner.Pkg().Scope().Names() {
		c, ok := owner.Pkg().Scope().Lookup(name).(*types.Const)
		if ok && c.Type() == owner.Type() && c.Val().Kind() == constant.String && constant.StringVal(c.Val()) != "" {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	return slices.Sorted(slices.Values(values))
}

// jsonFields maps each type's full name to the JSON fields that hold it.
func jsonFields(loaded []*packages.Package) map[string][]string {
	fields := map[string][]string{}
	for _, pkg := range loaded {
		for _, typed := range pkg.TypesInfo.Types {
			object, ok := typed.Type.(*types.Struct)
			for i := 0; ok && i < object.NumFields(); i++ {
				name, _, _ := strings.Cut(reflect.StructTag(object.Tag(i)).Get("json"), ",")
				held := object.Field(i).Type()
				if container, ok := held.(interface{ Elem() types.Type }); ok {
					held = container.Elem()
				}
				if key := held.String(); name != "" && name != "-" {
					fields[key] = slices.Compact(slices.Sorted(slices.Values(append(fields[key], name))))
				}
			}
		}
	}
	return fields
}

// vocabularyValues demands that one page gives all the values of each vocabulary.
func vocabularyValues(c *checkout, r *report) {
	for _, v := range c.vocabularies {
		nearest, missing := "any page", v.values
		for _, p := range c.pages {
			if lacks := slices.DeleteFunc(slices.Clone(v.values), p.hasSpan); len(lacks) < len(missing) {
				nearest, missing = p.name, lacks
			}
		}
		for _, value := range missing {
			r.add(v.name()+" "+value, "list it with the other values", "is not in %s", nearest)
		}
	}
	r.counted(len(c.vocabularies), "vocabularies")
}
