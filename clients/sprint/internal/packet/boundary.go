package packet

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// A Boundary lists where a sprint may write, as patterns from the root of the
// work tree. A pattern covers the paths it matches and all beneath them. Its
// segments are those of [path.Match], and "**" stands for any number of them.
type Boundary []string

// Allows reports whether a slash-separated path is inside the boundary.
func (b Boundary) Allows(name string) bool {
	segments := strings.Split(name, "/")
	return slices.ContainsFunc(b, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return pattern == "." || covers(strings.Split(pattern, "/"), segments)
	})
}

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
	switch {
	case path.IsAbs(pattern) || slices.Contains(strings.Split(pattern, "/"), ".."):
		return errors.New("leaves the work tree; give a path from its root, such as src/")
	case strings.HasPrefix(pattern, "!"):
		return errors.New("is a negation; list only what may be written")
	case strings.Contains(pattern, `\`):
		return errors.New("has a backslash; separate folders with /")
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return errors.New("is not a valid pattern; check its brackets")
	}
	return nil
}
