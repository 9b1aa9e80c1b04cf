package surface

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

//go:embed witness/*.go
var witnessSource embed.FS

// A probe is a document for the witness to judge.
type probe struct {
	// Kind is the name of the document's Go type, or empty if any will do.
	Kind string
	Data []byte

	subject, name string
}

type verdict struct {
	Refusal, Reading string
}

type witnessReport struct {
	Facts    facts
	Verdicts []verdict
}

// askWitness runs the program in ./witness against the side's module.
func (s *Side) askWitness(ctx context.Context, probes []probe) (witnessReport, error) {
	var said witnessReport
	program, err := source.Once(s.tree, "witness "+s.module, func() (string, error) { return s.buildWitness(ctx) })
	if err != nil {
		return said, err
	}
	input, _ := json.Marshal(probes) // strings and bytes always encode
	cmd := exec.CommandContext(ctx, program)
	cmd.Dir, cmd.Env, cmd.Stdin = filepath.Dir(program), []string{"PATH=" + os.Getenv("PATH")}, bytes.NewReader(input)
	output, err := repo.Output(cmd)
	if err != nil {
		return said, err
	}
	return said, json.Unmarshal([]byte(output), &said)
}

func (s *Side) buildWitness(ctx context.Context) (string, error) {
	const folder = "internal/gatewitness"
	dir, overlay := s.tree.Path(s.module+"/"+folder), map[string][]byte{}
	for _, name := range []string{"main.go", s.module + ".go"} {
		overlay[filepath.Join(dir, name)], _ = witnessSource.ReadFile("witness/" + name) // a missing one fails the build
	}
	if s.module == "contract" {
		overlay[filepath.Join(dir, "types.go")] = listTypes(s.root)
	}
	return s.program("witness"), s.tree.Build(ctx, s.module, "./"+folder, s.program("witness"), overlay)
}

func listTypes(pkg *types.Package) []byte {
	text := fmt.Appendf(nil, "package main\nimport contract %q\nvar contractTypes = []any{\n", pkg.Path())
	for _, named := range namedTypes(pkg) {
		if named.TypeParams() == nil && !types.IsInterface(named) {
			text = fmt.Appendf(text, "new(contract.%s),\n", named.Obj().Name())
		}
	}
	return append(text, "}\n"...)
}

func namedTypes(pkg *types.Package) []*types.Named {
	var all []*types.Named
	for _, name := range exported[*types.TypeName](pkg) {
		if named, ok := name.Type().(*types.Named); ok {
			all = append(all, named)
		}
	}
	return all
}
