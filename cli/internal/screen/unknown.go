package screen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown words the error for a value that is not one of the known ones.
func Unknown[T ~string](what string, got T, known []T) error {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	typed := strings.ToLower(fmt.Sprintf("%.64s", got))
	distance := func(name string) int { return levenshtein.ComputeDistance(typed, name) }
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(nearest)/3) || strings.HasPrefix(typed, nearest) {
		return fmt.Errorf("unknown %s %.64q; did you mean %q?", what, got, nearest)
	}
	return fmt.Errorf("unknown %s %.64q; expected one of %s", what, got, strings.Join(names, ", "))
}
