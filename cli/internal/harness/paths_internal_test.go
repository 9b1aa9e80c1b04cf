package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHomeIsTheSystemsOwn(t *testing.T) {
	t.Setenv("HOME", "/unix")
	t.Setenv("USERPROFILE", `C:\windows`)
	want, err := os.UserHomeDir()
	require.NoError(t, err)
	assert.Equal(t, want, Home(os.Getenv))
	assert.Equal(t, `C:\windows`, os.Getenv(homeVariable("windows")))
}

func TestExpandPath(t *testing.T) {
	assert.Equal(t, filepath.FromSlash("/h/a"), ExpandPath("~/a", "/h"))
	assert.Equal(t, "/a b", ExpandPath("file:///a%20b", "/h"))
	assert.Equal(t, "a%20b", ExpandPath("a%20b", "/h"))
}
