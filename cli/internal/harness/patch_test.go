package harness_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const patch = `*** Begin Patch
*** Add File: new.txt
+one
*** Update File: a: b.go
*** Move to: c.go
@@ func f()
 kept
-old
+new
@@
+last
*** End of File
  *** Delete File: gone.txt
*** End Patch
`

func TestPatchEdits(t *testing.T) {
	want := []contract.Edit{
		{Path: "new.txt", New: "one\n"}, {Path: "a: b.go"},
		{Path: "c.go", Old: "kept\nold\n", New: "kept\nnew\n"}, {Path: "c.go", New: "last\n"}, {Path: "gone.txt"},
	}
	assert.Equal(t, want, harness.PatchEdits(patch))
	assert.Equal(t, want, harness.PatchEdits(strings.ReplaceAll(patch, "\n", "\r\n")))
}

// namedPaths is what the harnesses take from a patch's headers. They trim by the
// rules of Rust or of JavaScript, and some trim the name too.
func namedPaths(patch string) (paths []string) {
	const common = " \t\n\v\f\r\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
	for line := range strings.Lines(patch) {
		for _, space := range []string{common + "\u0085", common + "\ufeff"} {
			for _, verb := range []string{"Add File", "Update File", "Delete File", "Move to"} {
				if name, ok := strings.CutPrefix(strings.Trim(line, space), "*** "+verb+":"); ok && name != "" {
					paths = append(paths, strings.TrimPrefix(name, " "), strings.Trim(name, space))
				}
			}
		}
	}
	return paths
}

func FuzzPatchEdits(f *testing.F) {
	f.Add(patch)
	for _, header := range []string{"\ufeff*** Delete File: a", "*** Delete File: \ufeff.env\u0085", "*** Add File:  src/a\n+b"} {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		edits := harness.PatchEdits(patch + "\n*** Delete File: last\n")
		require.Equal(t, contract.Edit{Path: "last"}, edits[len(edits)-1], "nothing hides a later file")
		var paths []string
		size := 0
		for _, edit := range edits[:len(edits)-1] {
			require.NotEmpty(t, edit.Path)
			require.Contains(t, patch, edit.Path)
			paths, size = append(paths, edit.Path), size+len(edit.Old)+len(edit.New)
		}
		require.Subset(t, paths, namedPaths(patch), "no named path escapes")
		require.LessOrEqual(t, size, 2*len(patch)+2)
	})
}
