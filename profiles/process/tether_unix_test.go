//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEndKillsWhatTheProgramLeft(t *testing.T) {
	ours, theirs, err := os.Pipe()
	require.NoError(t, err)
	defer ours.Close()
	cmd := exec.Command("sh", "-c", "(sleep 20; echo alive) &")
	cmd.Stdout = theirs
	end, err := Start(t.Context(), cmd)
	theirs.Close()
	require.NoError(t, err)
	require.NoError(t, cmd.Wait())
	end()
	end()
	printed, err := io.ReadAll(ours)
	require.NoError(t, err)
	assert.Empty(t, printed)
}

func TestTheWatcherKillsOnlyWithoutARelease(t *testing.T) {
	for _, released := range []bool{false, true} {
		var g group
		watcher := g.tether()
		cmd := exec.Command("cat")
		stdin, err := cmd.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, g.start(cmd, false))
		fmt.Fprint(watcher, cmd.Process.Pid)
		if !released {
			watcher.(io.Closer).Close() // as this process's death would
		}
		g.release()
		stdin.Close()
		assert.Equal(t, released, cmd.Wait() == nil)
	}
}
