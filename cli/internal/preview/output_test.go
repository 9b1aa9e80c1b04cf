package preview

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

func TestOneHunkIsTheDiffOfOneChange(t *testing.T) {
	const above, below = "1\n2\n3\n4\n5\n", "6\n7\n8\n9"
	for _, texts := range [][2]string{
		{"", "a\n"}, {"a", ""}, {"a", "a\n"}, {above + "a\n" + below, above + "b\nc\n" + below},
		{above + "6", above + "a\n6"}, {"a\n" + below, below}, {above, above + "a"},
	} {
		var got bytes.Buffer
		writeOneHunk(&got, []byte(texts[0]), []byte(texts[1]))
		_, want, _ := strings.Cut(string(diff.Diff("a", []byte(texts[0]), "b", []byte(texts[1]))), "+++ b\n")
		assert.Equal(t, want, got.String())
	}
}

func TestAssetsHoldALargeFileWhole(t *testing.T) {
	text := strings.Repeat("語\"contents\": \"\n", pieceBytes)
	plan := Plan{Files: []File{{Change: harness.Change{Path: "gone"}}, {Change: harness.Change{Path: "large", New: []byte(text)}}}}
	var written bytes.Buffer
	out := bufio.NewWriter(&written)
	plan.WriteAssets(out)
	require.NoError(t, out.Flush())
	var assets []Asset
	require.NoError(t, json.Unmarshal(written.Bytes(), &assets))
	assert.Nil(t, assets[0].Contents)
	assert.True(t, *assets[1].Contents == text)
}
