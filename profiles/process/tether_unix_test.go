//go:build unix

package process

import (
	"fmt"
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
