package headstart

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItWaitsForNoSlowPackage(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	imported := strings.Fields(string(output))
	require.Contains(t, imported, "encoding/json")
	assert.NotContains(t, imported, "net")
	assert.NotContains(t, imported, "go.yaml.in/yaml/v3")
}
