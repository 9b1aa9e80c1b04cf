package tomlhooks

import (
	"bytes"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// The parser holds a node for each part of a key and each item of a list, compares
// each key with all before it, and holds each line for an error.
const (
	maxBytes = 1 << 20
	maxLines = 50_000
	maxMarks = 12_000
	maxDepth = 1_000
)

// CheckSize refuses a TOML file that would cost too much to parse.
func CheckSize(file []byte) error {
	count := func(marks string) (n int) {
		for _, mark := range []byte(marks) {
			n += bytes.Count(file, []byte{mark})
		}
		return n
	}
	var limit string
	switch {
	case len(file) > maxBytes:
		limit = fmt.Sprintf("%d MiB", maxBytes>>20)
	case count("\n") > maxLines:
		limit = fmt.Sprintf("%d lines", maxLines)
	case count("=,.[{") > maxMarks:
		limit = fmt.Sprintf("%d of the marks = , . [ and {", maxMarks)
	case depthOf(file) > maxDepth:
		limit = fmt.Sprintf("%d levels", maxDepth)
	default:
		return nil
	}
	return fmt.Errorf("%w: it is over the limit of %s; take out what is not in use", contract.ErrUnreadable, limit)
}

// depthOf is how many brackets are open at most, those in texts included.
func depthOf(file []byte) (most int) {
	depth := 0
	for _, c := range file {
		switch c {
		case '[', '{':
			depth++
			most = max(most, depth)
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return most
}
