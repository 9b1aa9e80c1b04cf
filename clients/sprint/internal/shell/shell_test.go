//go:build unix

package shell

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunKeepsOutputAndExitCode(t *testing.T) {
	// The child that is left behind holds the pipe, and must not hold up the result.
	output, code, err := Command{Line: "sleep 600 & cat; echo $A >&2; exit 3", Env: []string{"A=b"}, Stdin: []byte("a"), Timeout: time.Minute}.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "ab\n", string(output))
	assert.Equal(t, 3, code)
}

func TestRunWithNoExitOfItsOwn(t *testing.T) {
	for want, command := range map[string]Command{
		"timed out":   {Line: "sleep 600", Timeout: 50 * time.Millisecond},
		"over 16 MiB": {Line: "yes", Timeout: time.Minute},
		"signal":      {Line: "kill -9 $$", Timeout: time.Minute},
	} {
		_, _, err := command.Run(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
