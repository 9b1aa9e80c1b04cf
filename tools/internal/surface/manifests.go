package surface

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// takeManifests compares the manifest of each adapter that both sides have, and
// takes it out of their facts.
func takeManifests(before, after facts) Diff {
	var diff Diff
	for _, subject := range slices.Sorted(maps.Keys(before)) {
		if strings.HasPrefix(subject, "adapter ") && after[subject] != "" {
			diff.add(diffManifests(subject, before[subject], after[subject]))
			delete(before, subject)
			delete(after, subject)
		}
	}
	return diff
}

// diffManifests lets claims change only under a higher adapter_version.
func diffManifests(subject, before, after string) Diff {
	oldVersion, oldClaims := readManifest(before)
	version, claims := readManifest(after)
	diff := Diff{Compared: 1}
	change := Change{Subject: subject, What: fmt.Sprintf("was at version %s, and is now at %s", oldVersion, version)}
	isPlain := semver.Canonical("v"+version) == "v"+version && semver.Prerelease("v"+version) == ""
	switch {
	case isPlain && semver.Compare("v"+oldVersion, "v"+version) < 0:
		diff.Additions = append(diff.Additions, change)
	case version != oldVersion:
		change.Remedy = "give an adapter_version of three numbers, above " + oldVersion
		diff.Breaks = append(diff.Breaks, change)
	case !maps.Equal(oldClaims, claims):
		changes := oldClaims.diff(claims)
		first := slices.Concat(changes.Breaks, changes.Additions)[0]
		change.What = fmt.Sprintf("is still at version %s, and its claim %s %s", version, first.Subject, first.What)
		change.Remedy = "raise adapter_version in its manifest, then run make corpus"
		diff.Breaks = append(diff.Breaks, change)
	}
	return diff
}

// readManifest returns a manifest's version, and the values at each path but
// for those that are prose.
func readManifest(text string) (version string, claims facts) {
	claims = facts{}
	walkJSON(text, func(path string, value any) {
		switch {
		case !isScalar(value):
		case path == ".adapter_version":
			version = fmt.Sprint(value)
		case path != ".display_name" && !strings.HasSuffix(path, ".evidence"):
			claim := at("", path)
			claims[claim] = strings.TrimSpace(fmt.Sprint(claims[claim], " ", value)) // a list's elements share a path
		}
	})
	return version, claims
}
