package wire

import (
	"fmt"
	"strings"
)

// Other implementations' corpora match on the wording of these messages.

// Invalid reports a field whose value breaks a rule.
func Invalid(path, problem string) error {
	if path == "" {
		return fmt.Errorf("invalid document: %s", problem)
	}
	return fmt.Errorf("invalid field `%s`: %s", path, problem)
}

// Empty reports an id, kind or reference that is the empty string.
func Empty(path string) error {
	return fmt.Errorf("empty sentinel string in field `%s`; give a value, or leave an optional field out", path)
}

// UnknownVariant reports a value outside a closed vocabulary.
func UnknownVariant[T ~string](path string, got T, known []T) error {
	return fmt.Errorf("unknown variant `%s` in field `%s`; %s", printable(string(got)), path, advice(got, known))
}

// printable makes text from the input safe and short enough for a message.
func printable(text string) string {
	quoted := fmt.Sprintf("%.64q", text)
	return quoted[1 : len(quoted)-1]
}

func advice[T ~string](got T, known []T) string {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	if near := nearest(string(got), names); near != "" {
		return "did you mean `" + near + "`?"
	}
	return "expected one of " + strings.Join(names, ", ")
}

// nearest returns the name that got most resembles, if any does. Resemblance
// is the share of the longer word covered by their common prefix and suffix,
// which finds a single slip anywhere in a word.
func nearest(got string, names []string) string {
	got = strings.ToLower(got)
	best, bestShare := "", 0.66
	for _, name := range names {
		limit, prefix, suffix := min(len(got), len(name)), 0, 0
		for prefix < limit && got[prefix] == name[prefix] {
			prefix++
		}
		for prefix+suffix < limit && got[len(got)-1-suffix] == name[len(name)-1-suffix] {
			suffix++
		}
		if share := float64(prefix+suffix) / float64(max(len(got), len(name))); share > bestShare {
			best, bestShare = name, share
		}
	}
	return best
}
