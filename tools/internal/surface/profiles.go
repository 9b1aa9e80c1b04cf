package surface

import (
	"context"
	"errors"
	"go/types"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// Edits of these reach every field, those of later releases too.
var seedProfiles = []struct{ name, text string }{
	{"a small profile", `{"schema_version": "lifeloop.profile.v1", "id": "notes", "command": ["cat"], "events": ["session.started"]}`},
	{"a full profile", `{"schema_version": "lifeloop.profile.v1", "id": "notes", "command": ["cat", "NOTES.md"],
		"protocol": "text", "events": ["frame.opening"], "timeout_ms": 900, "pressure_pct": 70, "pressure_tokens": 9000,
		"requires": [{"capability": "context_pressure", "level": "preferred", "desired": "native"}], "may": ["block"]}`},
}

// profileSchema compares the profile's fields, and which profiles are accepted.
func profileSchema(ctx context.Context, p Pair) (Diff, error) {
	oldPkg, newPkg, err := both(p, func(t *source.Tree) (*types.Package, error) {
		pkg, err := rootPackage(ctx, t, p.Module)
		if err == nil && pkg.Scope().Lookup("Profile") == nil {
			err = errors.New("there is no type profiles.Profile")
		}
		return pkg, err
	})
	if err != nil {
		return Diff{}, err
	}
	diff := profileFields(oldPkg).diff(profileFields(newPkg))

	var probes []probe
	for _, seed := range seedProfiles {
		probes = append(probes,
			probe{"Profile", []byte(seed.text), "profiles.Profile", seed.name},
			probe{"Profile", []byte("\ufeff// A comment.\r\n" + seed.text), "profiles.Profile", seed.name + " with a BOM and a comment"})
		probes = append(probes, mutate("Profile", seed.name, []byte(seed.text), oldPkg, newPkg)...)
	}
	before, after, err := judgeBoth(ctx, p, probes)
	if err == nil {
		diff.add(diffVerdicts(probes, before, after))
	}
	return diff, err
}

// profileFields leaves optionality out: for input, the verdicts decide that.
func profileFields(pkg *types.Package) facts {
	fields := facts{}
	for path, field := range shape.OfType(pkg.Scope().Lookup("Profile").Type(), nil) {
		fields[at("profiles.Profile", path)] = field.Kind
	}
	return fields
}

// protocol compares both ends of the subprocess protocol, on real processes.
func protocol(ctx context.Context, p Pair) (Diff, error) {
	return compareFacts(p, func(t *source.Tree) (facts, error) {
		said, err := askWitness(ctx, t, p.Module, nil)
		return said.Facts, err
	})
}
