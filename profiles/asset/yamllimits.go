package asset

import (
	"bytes"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// The parser holds a whole file at hundreds of bytes for each item, and compares
// each key of a mapping with every other.
const (
	maxYAMLBytes = 512 << 10
	maxYAMLText  = 256 << 10 // in keys and values; most of a real file is comments
	maxYAMLLines = 20_000
	maxYAMLItems = 3_000
	maxYAMLKeys  = 1_000
	maxYAMLDepth = 100
)

// A limitError matches [errors.ErrUnsupported], since the file may be sound.
type limitError string

func (e limitError) Error() string { return string(e) }
func (limitError) Unwrap() error   { return errors.ErrUnsupported }

func overLimit(what string, limit int, unit string) error {
	return limitError(fmt.Sprintf("%s over the limit of %d %s; take out what is not in use", what, limit, unit))
}

// checkYAMLText refuses what is too large to look into, or has lines that cannot be told apart.
func checkYAMLText(text []byte) error {
	switch {
	case len(text) > maxYAMLBytes:
		return overLimit("it is", maxYAMLBytes>>10, "KiB")
	case bytes.Count(text, []byte("\n")) > maxYAMLLines:
		return overLimit("it is", maxYAMLLines, "lines")
	case hasOtherBreaks(text):
		return errors.New("it has a line break that is neither LF nor CRLF")
	}
	return nil
}

// hasOtherBreaks finds what the parser counts as a line and [yamlDocument] does not.
func hasOtherBreaks(text []byte) bool {
	for _, other := range []string{"\u0085", "\u2028", "\u2029"} {
		if bytes.Contains(text, []byte(other)) {
			return true
		}
	}
	return bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n"))
}

// A yamlTally counts what decoding would make of a tree, with its aliases written out.
type yamlTally struct{ nodes, bytes int }

func (t *yamlTally) add(node *yaml.Node, depth int) error {
	const expanded = "with its aliases written out, it is"
	switch t.nodes, t.bytes = t.nodes+1, t.bytes+len(node.Value); {
	case t.nodes > 2*maxYAMLItems+1: // an item can be a key and a value
		return overLimit(expanded, maxYAMLItems, "items")
	case t.bytes > maxYAMLText:
		return overLimit(expanded, maxYAMLText>>10, "KiB of keys and values")
	case depth > maxYAMLDepth:
		return overLimit(fmt.Sprintf("line %d is", node.Line), maxYAMLDepth, "levels")
	case node.Alias != nil:
		return t.add(node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		if err := checkYAMLKeys(yamlItem{value: node}); err != nil {
			return err
		}
	}
	for _, child := range node.Content {
		if err := t.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkYAMLKeys names the first repeated key, where the decoder would list every pair.
func checkYAMLKeys(mapping yamlItem) error {
	members := mapping.members()
	if len(members) > maxYAMLKeys {
		return overLimit(fmt.Sprintf("the mapping at line %d is", mapping.value.Line), maxYAMLKeys, "keys")
	}
	type key struct {
		kind yaml.Kind
		text string
	}
	lines := map[key]int{}
	for _, member := range members {
		name := key{member.key.Kind, member.key.Value}
		if line, repeated := lines[name]; repeated {
			return fmt.Errorf("line %d: mapping key %q already defined at line %d", member.key.Line, name.text, line)
		}
		lines[name] = member.key.Line
	}
	return nil
}
