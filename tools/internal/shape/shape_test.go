package shape

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shapeOfDoc(t *testing.T) Shape {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "p.go", `package p
type Mood string
const Calm Mood = "calm"
type base struct{ ID uint64 "json:\"id\"" }
type Doc struct {
	base
	Mood     Mood            "json:\"mood,omitempty\""
	Parent   *string         "json:\"parent\""
	Children []Doc           "json:\"children,omitempty\""
	Labels   map[string]bool "json:\"labels,omitempty\""
	Skipped  int             "json:\"-\""
	hidden   int
}`, 0)
	require.NoError(t, err)
	pkg, err := new(types.Config).Check("p", positions, []*ast.File{file}, nil)
	require.NoError(t, err)
	return OfType(pkg.Scope().Lookup("Doc").Type(), nil)
}

func TestOfType(t *testing.T) {
	assert.Equal(t, Shape{
		"":            {Kind: "object"},
		".id":         {Kind: "uint64"},
		".mood":       {Kind: "string", Optional: true, Values: []string{"calm"}},
		".parent":     {Kind: "string", Nullable: true},
		".children":   {Kind: "array", Optional: true},
		".children[]": {Kind: "object"},
		".labels":     {Kind: "map", Optional: true},
		".labels{}":   {Kind: "boolean"},
	}, shapeOfDoc(t))
}

func TestEachMutantHasOneEdit(t *testing.T) {
	documents := Parse([]byte(`{"id": 18446744073709551615, "parent": null}`))
	got := map[string]string{}
	Mutate(documents[0], []Shape{shapeOfDoc(t)}, func(path, edit string, data []byte) { got[path+" "+edit] = string(data) })
	assert.Equal(t, `{"parent":null}`, got[".id left out"])
	assert.Equal(t, `{"id":-1,"parent":null}`, got[".id set to -1"])
	assert.Equal(t, `{"id":18446744073709551615,"mood":"calm","parent":null}`, got[".mood added"])
	assert.Equal(t, `{"PARENT":null,"id":18446744073709551615}`, got[".parent in upper case"])
}
