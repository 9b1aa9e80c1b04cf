package main

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every hook call pays for what any package does as it is initialized.
func TestOurPackagesDoLittleAtStart(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run=^$")
	cmd.Env = append(cmd.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	require.NoError(t, err)

	inits := regexp.MustCompile(`(?m)^init (github.com/lifeloop-dev/\S+) .* (\d+) allocs$`).FindAllStringSubmatch(string(trace), -1)
	require.NotEmpty(t, inits)
	for _, found := range inits {
		allocations, err := strconv.Atoi(found[2])
		require.NoError(t, err)
		assert.Less(t, allocations, 30, "%s; do that work at its first use", found[1])
	}
}
