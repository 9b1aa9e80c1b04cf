package readiness

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// vocabularyOwners demands that each public vocabulary lists its constants, and
// that other Go code spells none out again.
func vocabularyOwners(c *checkout, r *report) {
	public := slices.DeleteFunc(slices.Clone(c.vocabularies), func(v vocabulary) bool { return !v.public })
	for _, pkg := range c.packages {
		listed := map[string]bool{}
		for _, syntax := range pkg.Syntax {
			ast.PreorderStack(syntax, nil, func(node ast.Node, parents []ast.Node) bool {
				expression, _ := node.(ast.Expr)
				typed := pkg.TypesInfo.Types[expression]
				if typed.Value == nil || typed.Value.Kind() != constant.String {
					return true
				}
				word := constant.StringVal(typed.Value)
				if slices.ContainsFunc(parents, isListing) {
					listed[typed.Type.String()+word] = true
				}
				i := slices.IndexFunc(public, func(v vocabulary) bool { return v.isCopiedBy(pkg, typed.Type, word) })
				if literal, ok := node.(*ast.BasicLit); ok && i >= 0 {
					r.add(c.place(pkg.Fset.Position(literal.Pos())), "use a constant of "+public[i].name(), "spells out %q", word)
				}
				return true
			})
		}
		for _, v := range public {
			for _, value := range v.values {
				if v.owner.Pkg() == pkg.Types && !listed[v.owner.Type().String()+value] {
					r.add(v.name()+".Values", "list it there, or in the table of wire versions", "lacks %q", value)
				}
			}
		}
	}
	r.counted(len(public), "vocabularies")
}

// isListing reports whether a node is a Values method or the table of wire versions.
func isListing(node ast.Node) bool {
	method, isFunc := node.(*ast.FuncDecl)
	table, isValue := node.(*ast.ValueSpec)
	return isFunc && method.Name.Name == "Values" || isValue && table.Names[0].Name == "additions"
}

// isCopiedBy reports whether a literal stands where a constant should. A plain
// word such as "failed" means many things, so only its type can show that it is
// a copy. So does "tool_result", which harnesses and model APIs use too.
func (v vocabulary) isCopiedBy(pkg *packages.Package, typ types.Type, word string) bool {
	isValue := slices.Contains(v.values, word)
	distinctive := isValue && strings.ContainsAny(word, "._") && word != "tool_result"
	defines := isValue && v.owner.Pkg() == pkg.Types
	return word != "" && !defines && (distinctive || typ.String() == v.owner.Type().String())
}

func (c *checkout) place(position token.Position) string {
	name, _ := filepath.Rel(c.root, position.Filename) // both are absolute
	return fmt.Sprintf("%s:%d", filepath.ToSlash(name), position.Line)
}

// sharedName matches what a bridge and its adapter must spell alike: a format's
// version, and the hook in a call to send or end.
var sharedName = regexp.MustCompile(`("lifeloop\.[\w.]+")|\b(?:send|end)\(("[^"]+")`)

func bridgeCopies(c *checkout, r *report) {
	count := 0
	for _, bridge := range c.filesThat(func(f file) bool { return f.under("cli") && path.Ext(f.name) == ".js" && !f.isTest() }) {
		adapter := c.filesThat(func(f file) bool {
			return path.Dir(f.name) == path.Dir(bridge.name) && path.Ext(f.name) == ".go" && !f.isTest()
		})
		for _, match := range sharedName.FindAllStringSubmatch(bridge.text, -1) {
			count++
			if name := match[1] + match[2]; !slices.ContainsFunc(adapter, func(f file) bool { return strings.Contains(f.text, name) }) {
				r.add(bridge.name, "spell it as the Go package beside the bridge does", "sends %s, which its adapter does not know", name)
			}
		}
	}
	r.counted(count, "hook names and versions")
}
