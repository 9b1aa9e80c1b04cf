package tombstone

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

func TestTheProjectsTombstonesAreWhole(t *testing.T) {
	all, findings := Read(root)
	assert.Empty(t, findings)
	assert.NotEmpty(t, all)
}

func TestParse(t *testing.T) {
	data, err := os.ReadFile(root + "/" + Folder + "/asset-apply.md")
	require.NoError(t, err)
	text := string(data)

	var saved Tombstone
	require.NoError(t, saved.parse("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
	assert.True(t, saved.Names("lifeloop asset apply --host"))
	assert.False(t, saved.Names("lifeloop asset applying"))
	assert.False(t, saved.Met("v0.99.0"))
	assert.False(t, saved.Met(""))
	assert.True(t, saved.Met("v1.0.0"))

	for _, c := range []struct{ old, with, want string }{
		{"---\nmodule", "module", "front matter"},
		{"redirect:", "redirects:", "redirects"},
		{"  - lifeloop asset apply\n", "", "covers"},
		{"removable_after: v1.0.0", "removable_after: soon", "must be a version"},
		{"## Approval\n", "## Approval\n\n## Notes\n", `"Approval" is missing or empty`},
	} {
		assert.ErrorContains(t, new(Tombstone).parse(strings.Replace(text, c.old, c.with, 1)), c.want)
	}
}
