package packet

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// These checks are for what a person has just typed. They are no part of
// [Packet.Validate], which a packet in an old log must still pass.

// Slip says why a pattern that names no file was probably not meant as it is, or returns nil.
func Slip(pattern string) error {
	name := strings.TrimPrefix(pattern, "!")
	segments := strings.Split(path.Clean(name), "/")
	first := segments[0]
	var cause string
	switch {
	case strings.ContainsAny(name, ",;|"):
		cause = "it is several paths in one; give each by itself, with no braces"
	case slices.ContainsFunc(segments, func(s string) bool { return s != strings.TrimSpace(s) }):
		cause = "a name in it starts or ends with a space"
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Cf, r) }):
		cause = "it has an invisible character"
	case strings.IndexAny(name, "\"'`“‘") == 0:
		cause = "the quotes are part of it"
	case strings.IndexAny(first, "~$%") == 0:
		cause = "no ~ or variable is expanded; give a path in the work tree, such as src/"
	case strings.HasSuffix(first, ":"):
		cause = "it is a drive or a URL; give a path in the work tree, such as src/"
	default:
		return nil
	}
	return fmt.Errorf("%q covers nothing: %s", pattern, cause)
}

// CheckRoom returns an error if the exclusions leave nothing of the boundary.
func (b Boundary) CheckRoom() error {
	hasRoom := func(pattern string) bool { return !isExclusion(pattern) && b.Covers(path.Join(pattern, "\x00new")) }
	if len(b) == 0 || hasRoom(".") || slices.ContainsFunc(b, hasRoom) {
		return nil
	}
	return errors.New("it covers nothing: its ! exclusions take out all the rest")
}

// Literal makes brackets stand for themselves where they are part of a name, as
// in app/[id], which would otherwise cover app/i too.
func (b Boundary) Literal(files []string) Boundary {
	literal := slices.Clone(b)
	for i, pattern := range b {
		name := strings.TrimPrefix(pattern, "!")
		segments := strings.Split(name, "/")
		for j, segment := range segments {
			if !strings.Contains(segment, "[") || strings.Contains(segment, literalBracket) {
				continue
			}
			exists := slices.ContainsFunc(files, func(file string) bool { return slices.Contains(strings.Split(file, "/"), segment) })
			// As a pattern, it would stand for a name of one letter, and there is none.
			planned := strings.LastIndex(segment, "[") <= 1 && segment[0] == '[' && strings.HasSuffix(segment, "]") && !Boundary{name}.CoversAny(files)
			if exists || planned {
				segments[j] = strings.ReplaceAll(segment, "[", literalBracket)
			}
		}
		literal[i] = strings.TrimSuffix(pattern, name) + strings.Join(segments, "/")
	}
	return literal
}
