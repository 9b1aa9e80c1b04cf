package surface

import (
	"bytes"
	"context"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
)

// corpusVerdicts has both sides judge the baseline's corpus, each single edit
// of its valid documents, and the cases that were added in the old schemas.
func corpusVerdicts(ctx context.Context, p Pair) (Diff, error) {
	oldPkg, newPkg, schemas := p.Old.root, p.New.root, newSchemas(p)
	oldCases, newCases, err := both(p, corpusCases)
	if err != nil {
		return Diff{}, err
	}
	newCases = slices.DeleteFunc(slices.Clone(newCases), func(c corpusCase) bool {
		return slices.ContainsFunc(oldCases, func(old corpusCase) bool { return old.Kind == c.Kind && bytes.Equal(old.Data, c.Data) })
	})
	notDocument := func(c corpusCase) bool { return oldPkg.Scope().Lookup(c.typeName()) == nil }
	cases := slices.DeleteFunc(slices.Concat(oldCases, newCases), notDocument)
	var probes []probe
	for _, c := range cases {
		probes = append(probes, probe{c.typeName(), c.Data, c.file, "the case"})
	}
	for _, c := range oldCases {
		if c.Expect == "valid" && !notDocument(c) {
			probes = append(probes, mutate(c.typeName(), c.file, c.Data, oldPkg, newPkg)...)
		}
	}
	before, after, err := judgeBoth(ctx, p, probes)
	if err != nil {
		return Diff{}, err
	}

	var diff Diff
	spoken := map[string]bool{}
	for i, c := range cases {
		for _, schema := range schemas {
			if c.speaks(schema) && c.Expect == "valid" && after[i].Refusal == "" {
				spoken[schema], before[i] = true, after[i]
			}
		}
		if was, now := before[i].Refusal, after[i].Refusal; now != "" && strings.Contains(was, c.ExpectError) && !strings.Contains(now, c.ExpectError) {
			diff.broke(c.file, "its error no longer holds %q: %s", c.ExpectError, now)
		}
	}
	for _, schema := range schemas {
		if !spoken[schema] {
			diff.Breaks = append(diff.Breaks, Change{"schema " + schema, "is declared, but no valid case of the corpus is accepted in it", bumpSchema})
		}
	}
	changed := diffVerdicts(probes, before, after)
	// What one implementation accepts and another refuses splits the format.
	changed.Breaks, changed.Additions = append(changed.Breaks, changed.Additions...), nil
	diff.add(changed)
	return diff, nil
}

// mutate returns a probe for each edit of a valid document of the named type.
func mutate(kind, origin string, data []byte, packages ...*types.Package) []probe {
	var shapes []shape.Shape
	for _, pkg := range packages {
		if object := pkg.Scope().Lookup(kind); object != nil {
			shapes = append(shapes, documentShape(pkg, object))
		}
	}
	var probes []probe
	for _, document := range shape.Parse(data) {
		shape.Mutate(document, shapes, func(path, edit string, data []byte) {
			probes = append(probes, probe{kind, data, at(packages[0].Name()+"."+kind, path), origin + " with this " + edit})
		})
	}
	return probes
}

// documentShape is a document's shape, with two things that its Go type hides:
// the versions that a nested document can name, and a response's directive.
func documentShape(pkg *types.Package, document types.Object) shape.Shape {
	s := shape.OfType(document.Type(), nil)
	for path, field := range s {
		if strings.HasSuffix(path, ".schema_version") && path != ".schema_version" {
			field.Values = wireVersions(pkg)
			s[path] = field
		}
	}
	if directive := pkg.Scope().Lookup("Directive"); directive != nil && document.Name() == "CallbackResponse" {
		s[".metadata"] = shape.Field{Kind: "object", Optional: true}
		for path, field := range shape.OfType(directive.Type(), nil) {
			s[".metadata.directive"+path] = field
		}
	}
	return s
}

func judgeBoth(ctx context.Context, p Pair, probes []probe) (before, after []verdict, err error) {
	before, after, err = both(p, func(s *Side) ([]verdict, error) {
		said, err := s.askWitness(ctx, probes)
		return said.Verdicts, err
	})
	if err == nil && !slices.ContainsFunc(before, func(v verdict) bool { return v.Refusal == "" }) {
		err = fmt.Errorf("the baseline accepts none of %d documents", len(probes))
	}
	return before, after, err
}

// diffVerdicts gives one change for each subject. What is newly accepted is an
// addition.
func diffVerdicts(probes []probe, before, after []verdict) Diff {
	diff := Diff{Compared: len(probes)}
	note := func(list *[]Change, p probe, what string) {
		if !slices.ContainsFunc(*list, func(c Change) bool { return c.Subject == p.subject }) {
			*list = append(*list, Change{Subject: p.subject, What: p.name + " " + what})
		}
	}
	for i, p := range probes {
		switch was, now := before[i], after[i]; {
		case was.Refusal == "" && now.Refusal != "":
			note(&diff.Breaks, p, "was accepted, and is now refused: "+now.Refusal)
		case was.Refusal != "" && now.Refusal == "":
			note(&diff.Additions, p, "was refused, and is now accepted")
		case was.Reading != now.Reading:
			note(&diff.Breaks, p, "is now read or written differently")
		}
	}
	return diff
}
