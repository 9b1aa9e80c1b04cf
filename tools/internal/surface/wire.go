package surface

import (
	"context"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
)

const bumpSchema = "take it out, or add a schema version as docs/schema-bump.md describes"

// wireFormat compares what apidiff cannot see of the contract: JSON names,
// optionality, vocabularies, and what the code maps them to.
func wireFormat(ctx context.Context, p Pair) (Diff, error) {
	before, after, err := both(p, func(s *Side) (facts, error) { return wireFacts(ctx, s) })
	if err != nil {
		return Diff{}, err
	}
	diff := takeManifests(before, after)
	diff.add(before.diff(after))
	if len(newSchemas(p)) > 0 {
		// A new version may make a field optional. The verdicts show that the old ones still demand it.
		diff.Breaks = slices.DeleteFunc(diff.Breaks, func(c Change) bool { return after[c.Subject] == "optional "+before[c.Subject] })
		return diff, nil
	}
	// Readers refuse what they do not know, so nothing can join a released schema.
	diff.Additions = slices.DeleteFunc(diff.Additions, func(c Change) bool {
		owner, _, _ := strings.Cut(c.Subject, " ")
		onWire := strings.HasPrefix(owner, "contract.") && strings.Count(owner, ".") == 1
		if onWire {
			diff.Breaks = append(diff.Breaks, Change{c.Subject, "is new on the wire, and the schema version is the same", bumpSchema})
		}
		return onWire
	})
	return diff, nil
}

func wireFacts(ctx context.Context, s *Side) (facts, error) {
	said, err := s.askWitness(ctx, nil)
	if err != nil {
		return nil, err
	}
	listedApart := func(named *types.Named) bool {
		return named.Obj().Pkg() == s.root && named.Obj().Exported() && shape.Tagged(named)
	}
	for _, named := range namedTypes(s.root) {
		if listedApart(named) {
			said.Facts.addShape("contract."+named.Obj().Name(), shape.OfType(named, listedApart))
		}
	}
	return said.Facts, nil
}

var schemaVersionPattern = regexp.MustCompile(`^lifeloop\.v\d+(\.\d+)?$`)

// newSchemas returns the schema versions that package contract has come to
// export. The verdicts show whether each is really spoken.
func newSchemas(p Pair) []string {
	return slices.DeleteFunc(wireVersions(p.New.root), func(version string) bool { return slices.Contains(wireVersions(p.Old.root), version) })
}
