package surface

import (
	"context"
	"errors"
	"go/types"
	"maps"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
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
	oldPkg, newPkg := p.Old.root, p.New.root
	if oldPkg.Scope().Lookup("Profile") == nil || newPkg.Scope().Lookup("Profile") == nil {
		return Diff{}, errors.New("there is no type profiles.Profile")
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
	return compareFacts(p, func(s *Side, seen facts) error {
		said, err := s.askWitness(ctx, nil)
		maps.Copy(seen, said.Facts)
		return err
	})
}
