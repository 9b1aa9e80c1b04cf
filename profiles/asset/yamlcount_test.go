package asset

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var yamlTexts = []string{
	"a: 1 # X", "# it's X", "a: |\n  X\n\n  - \"X", "a:\n- b: >-\n    X\n  c: 1", "a: 'it''s\n  X'", `a: "\"X\\"`,
	"a: b X\n  'X", "a: [it's, \"X\", # X\n  b]", "---\na: !!str &b |\r\n X\r",
}

func TestYAMLItemsAreNotCountedInTextsOrComments(t *testing.T) {
	for _, form := range yamlTexts {
		file := strings.ReplaceAll(form, "X", strings.Repeat("a, [{ - ", 4_000)) + "\n"
		require.NoError(t, DecodeYAML([]byte(file), &struct{}{}), form)
		file += "z: [" + strings.Repeat("0,", maxYAMLItems) + "]\n"
		assert.ErrorContains(t, DecodeYAML([]byte(file), &struct{}{}), "3000 items", form)
		assert.ErrorIs(t, DecodeYAML([]byte(file), &struct{}{}), errors.ErrUnsupported, form)
	}
}

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

func FuzzYAMLCount(f *testing.F) {
	for _, form := range yamlTexts {
		f.Add(form + "\nz: ")
	}
	f.Fuzz(func(t *testing.T, start string) {
		text := []byte(start + "[" + strings.Repeat("0,", 50) + "]")
		var tree yaml.Node
		if !hasOtherBreaks(text) && strings.ToValidUTF8(start, "") == start && yaml.Unmarshal(text, &tree) == nil {
			assert.LessOrEqual(t, countNodes(&tree), 2*countYAMLItems(text)+2, "the count bounds the parser's tree")
		}
	})
}
