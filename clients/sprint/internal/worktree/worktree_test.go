//go:build unix

package worktree

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// baseline runs a script in a new repository, and returns that with its tree and new objects.
func baseline(t *testing.T, script string) (root, tree, objects string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root = filepath.Join(t.TempDir(), "a: b")
	require.NoError(t, os.Mkdir(root, 0o700))
	sh(t, root, "git init -q; git config user.name t; git config user.email t@example.com\n"+script)
	view, err := Open(t.Context(), root, t.TempDir(), "")
	require.NoError(t, err)
	tree, err = view.Tree(t.Context())
	require.NoError(t, err)
	return root, tree, view.Objects()
}

func TestDiffIsCompleteAndTouchesNothing(t *testing.T) {
	root, from, objects := baseline(t, `
		for name in edited deleted mode moved assumed skipped sparse; do echo "$name" > "$name"; done
		echo ignored > .gitignore; git add .; git commit -qm start
		git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped sparse; rm sparse
		git config core.fileMode false; git config core.splitIndex true; git config diff.noprefix true
		git config apply.whitespace error; echo draft > draft; echo kept > kept`)
	sh(t, root, `
		printf 'trailing \r\n' > edited; git add edited; echo again >> edited
		rm deleted; chmod +x mode; mv moved 'moved é'; ln -s edited link; : > empty
		printf '\000\377' > binary; echo x > ignored; echo x > assumed; echo x > skipped; echo x > draft`)
	const everything = "find . -type f -exec cksum {} + | sort"
	before := sh(t, root, everything)

	view, err := Open(t.Context(), root, t.TempDir(), objects)
	require.NoError(t, err)
	to, err := view.Tree(t.Context())
	require.NoError(t, err)
	changed, err := view.Changed(t.Context(), from, to)
	require.NoError(t, err)
	patch, err := view.Diff(t.Context(), from, to)
	require.NoError(t, err)

	assert.Equal(t, []string{"assumed", "binary", "deleted", "draft", "edited", "empty", "link", "mode", "moved", "moved é", "skipped"}, changed)
	assert.Contains(t, string(patch), "GIT binary patch")
	assert.Contains(t, string(patch), "new mode 100755")
	assert.Equal(t, before, sh(t, root, everything))

	partial := filepath.Join(t.TempDir(), "partial")
	require.NoError(t, os.WriteFile(partial, patch[:bytes.LastIndex(patch, []byte("diff --git"))], 0o600))
	assert.ErrorContains(t, view.prove(t.Context(), partial, from, to), "not the baseline")
}

func TestACommitDoesNotHideAChange(t *testing.T) {
	root, from, objects := baseline(t, "")
	sh(t, root, "echo x > new; git add new; git commit -qm new")
	view, err := Open(t.Context(), root, t.TempDir(), objects)
	require.NoError(t, err)
	to, err := view.Tree(t.Context())
	require.NoError(t, err)
	patch, err := view.Diff(t.Context(), from, to)
	require.NoError(t, err)
	assert.Contains(t, string(patch), "+++ b/new")
}

func TestANestedRepositorysFirstCommitIsNoChange(t *testing.T) {
	root, _, _ := baseline(t, "git init -q early; mkdir late; echo x > early/a; echo x > late/a")
	start, err := Open(t.Context(), root, t.TempDir(), "")
	require.NoError(t, err)
	from, err := start.Tree(t.Context())
	require.NoError(t, err)
	require.NoError(t, start.Keep(t.Context()))
	sh(t, root, `for dir in early late; do (cd $dir; git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm a); done
		echo y > late/b`)
	view, err := Open(t.Context(), root, t.TempDir(), start.Objects())
	require.NoError(t, err)
	to, err := view.Tree(t.Context())
	require.NoError(t, err)
	changed, err := view.Changed(t.Context(), from, to)
	require.NoError(t, err)
	assert.Equal(t, []string{"late/b"}, changed)
}
