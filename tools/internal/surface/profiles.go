package surface

import (
	"context"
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
	diff, err := compareFacts(p, profileFields)
	if err != nil {
		return diff, err
	}
	var probes []probe
	for _, seed := range seedProfiles {
		probes = append(probes,
			probe{"Profile", []byte(seed.text), "profiles.Profile", seed.name},
			probe{"Profile", []byte("\ufeff// A comment.\r\n" + seed.text), "profiles.Profile", seed.name + " with a BOM and a comment"})
		probes = append(probes, mutate("Profile", seed.name, []byte(seed.text), p.Old.root, p.New.root)...)
	}
	before, after, err := judgeBoth(ctx, p, probes)
	if err == nil {
		diff.add(diffVerdicts(probes, before, after))
	}
	return diff, err
}

// profileFields leaves optionality out: for input, the verdicts decide that.
func profileFields(s *Side, seen facts) error {
	if profile := s.root.Scope().Lookup("Profile"); profile != nil {
		for path, field := range shape.OfType(profile.Type(), nil) {
			seen[at("profiles.Profile", path)] = field.Kind
		}
	}
	return nil
}

// protocol compares both ends of the subprocess protocol, on real processes.
func protocol(ctx context.Context, p Pair) (Diff, error) {
	return compareFacts(p, func(s *Side, seen facts) error {
		said, err := s.askWitness(ctx, nil)
		maps.Copy(seen, said.Facts)
		return err
	})
}
