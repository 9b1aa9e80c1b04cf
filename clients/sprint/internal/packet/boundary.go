package packet

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// A Boundary is a set of paths, as patterns from the root of the work tree. A
// pattern covers the paths it matches and all beneath them. Its segments are
// those of [path.Match], and "**" stands for any number of them.
//
// A pattern that starts with "!" takes paths out, wherever it is in the list.
// If all do, they take them out of the whole work tree.
type Boundary []string

// Covers reports whether a slash-separated path is inside the boundary.
func (b Boundary) Covers(name string) bool {
	segments := strings.Split(name, "/")
	inside := b.onlyExcludes()
	for _, pattern := range b {
		pattern, excluded := strings.CutPrefix(pattern, "!")
		if pattern = path.Clean(pattern); pattern != "." && !covers(strings.Split(pattern, "/"), segments) {
			continue
		}
		if excluded {
			return false
		}
		inside = true
	}
	return inside
}

// CoversAny reports whether any of the paths is inside the boundary.
func (b Boundary) CoversAny(names []string) bool { return slices.ContainsFunc(names, b.Covers) }

// literalBracket matches a bracket, where a backslash is not allowed.
const literalBracket = "[[]"

func (b Boundary) String() string {
	return strings.ReplaceAll(strings.Join(b, ", "), literalBracket, "[")
}

func (b Boundary) onlyExcludes() bool {
	return len(b) > 0 && !slices.ContainsFunc(b, func(pattern string) bool { return !isExclusion(pattern) })
}

func isExclusion(pattern string) bool { return strings.HasPrefix(pattern, "!") }

func covers(pattern, name []string) bool {
	// reached[i] says that the pattern so far can match name[:i].
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for _, segment := range pattern {
		next := make([]bool, len(reached))
		for i := range next {
			switch {
			case segment == "**":
				next[i] = reached[i] || i > 0 && next[i-1]
			case i > 0 && reached[i-1]:
				matched, _ := path.Match(segment, name[i-1]) // checkPattern saw the syntax
				next[i] = matched || segment == name[i-1]    // a folder may be named [id]
			}
		}
		reached = next
	}
	return slices.Contains(reached, true)
}

func checkPattern(pattern string) error {
	pattern = strings.TrimPrefix(pattern, "!")
	switch {
	case path.IsAbs(pattern) || slices.Contains(strings.Split(pattern, "/"), ".."):
		return errors.New("leaves the work tree; give a path from its root, such as src/")
	case pattern == "":
		return errors.New("names no path")
	case strings.Contains(pattern, `\`):
		return errors.New("has a backslash; separate folders with /")
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return errors.New("is not a valid pattern; check its brackets")
	}
	return nil
}
