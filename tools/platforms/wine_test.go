//go:build platforms && linux

package platforms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// prepareWine makes a Windows folder tree. Wine 8 lacks the library from which Go
// takes random bytes, so one is made that forwards the call.
const prepareWine = `set -e
mkdir "$WINEPREFIX"
wineserver -p
WINEDLLOVERRIDES='mscoree,mshtml=' wine wineboot -i
cd "$WINEPREFIX/drive_c"
library=windows/system32/bcryptprimitives.dll
if [ ! -f $library ]; then
	printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >forward.def
	x86_64-w64-mingw32-as -o empty.o /dev/null
	x86_64-w64-mingw32-ld --shared -e 0 -o $library empty.o forward.def
fi
cp -R "$0" 'Program Files/Lifeloop'`

var (
	wineOnce sync.Once
	wineErr  error
)

// onWindows gives a project with a space and an accent in its path. Its state goes
// where it does by default, below a profile folder of its own.
func onWindows(t *testing.T) project {
	prefix := filepath.Join(*builds, "wine")
	p := project{T: t, env: []string{"WINEPREFIX=" + prefix, "WINEDEBUG=-all", `WINEPATH=C:\Program Files\Lifeloop`}}
	wineOnce.Do(func() {
		p.argv = func(command []string) []string { return command }
		_, wineErr = p.try("", "sh", "-c", prepareWine, filepath.Join(*builds, "windows"))
	})
	require.NoError(t, wineErr)
	root, err := os.MkdirTemp(filepath.Join(prefix, "drive_c"), "a folder é")
	require.NoError(t, err)
	p.dir = filepath.Join(root, "project")
	require.NoError(t, os.Mkdir(p.dir, 0o700))
	p.argv = func(command []string) []string {
		return append([]string{"wine", "stub.exe", "harness", `C:\` + filepath.Base(root)}, command...)
	}
	return p
}

func TestALateClientLosesItsWholeTree(t *testing.T) {
	p := onWindows(t)
	p.client(5000, "stub", "hang")
	assert.Empty(t, p.hook("c", prompt("s", "go")))
	assert.Equal(t, new(contract.FailureTimeout), p.receipts(contract.EventFrameOpening)[0].FailureClass)
	assert.Equal(t, "ended", p.run("stub", "status"))
}

func TestWhatASoundClientLeavesRunsOn(t *testing.T) {
	p := onWindows(t)
	p.client(20_000, "stub", "leave")
	assert.Contains(t, p.hook("c", prompt("s", "go")), "left one behind")
	assert.Contains(t, fmt.Sprint(p.receipts(contract.EventFrameOpening)[0].Warnings), "output_left_open")
	assert.Equal(t, "running", p.run("stub", "status"))
}

// This is how Sprint runs a check.
func TestAContainedCommandLeavesNothing(t *testing.T) {
	p := onWindows(t)
	assert.Contains(t, p.run("stub", "contain", "leave"), "left one behind")
	assert.Equal(t, "ended", p.run("stub", "status"))
}

func TestAnObserverOutlivesTheHook(t *testing.T) {
	p := onWindows(t)
	p.write("c.json", `{"schema_version": "lifeloop.profile.v1", "id": "c", "protocol": "text", "wait": false,
		"events": ["frame.opening"], "command": ["stub", "note", "seen"]}`)
	assert.Empty(t, p.hook("c", prompt("s", "go")))
	assert.Eventually(t, func() bool {
		list, _ := p.try("", "lifeloop", "receipt", "list", "--all", "--json")
		return strings.Contains(list, `"frame.opening"`)
	}, 30*time.Second, 200*time.Millisecond)
	assert.FileExists(t, filepath.Join(p.dir, "seen"))
}

// Wine's cmd.exe expands what "%*" gave it once more, so "%" cannot be tried here.
func TestABatchFileGetsItsArgumentsAsText(t *testing.T) {
	p := onWindows(t)
	p.write("my client.cmd", "@stub say %*\r\n")
	for _, args := range [][]string{
		{"plain", "two words", "", "é", `C:\a folder\`},
		{"a&echo", "b|c", "d>e", "(f)", "g^h", "!OS!"},
	} {
		p.client(20_000, append([]string{"./my client.cmd"}, args...)...)
		assert.Equal(t, fmt.Sprintf("%q", args), strings.TrimSpace(p.hook("c", prompt("s", args[0]))))
	}
	p.client(20_000, "./my client", `" & stub note ran & "`)
	assert.Contains(t, p.hook("c", prompt("s", "quotes")), "ran")
	assert.NoFileExists(t, filepath.Join(p.dir, "ran"))
}

func TestAFileIsReplacedOnceItsReaderIsDone(t *testing.T) {
	p := onWindows(t)
	p.write("state", "old")
	p.run("stub", "replace", "state")
	assert.Equal(t, "new", p.run("cmd", "/c", "type", "state"))
}

func TestClaudeCodeHooksRun(t *testing.T) {
	p := onWindows(t)
	p.write("settings.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "stub", "args": ["say", "${CLAUDE_PROJECT_DIR}"]}]}]}}`)
	p.write("c.json", `{"schema_version": "lifeloop.profile.v1", "id": "c", "protocol": "claude", "hooks": "settings.json"}`)
	assert.Contains(t, p.hook("c", start("s")), "a folder é")
}

func TestParallelCallsLoseNothing(t *testing.T) {
	const callers, calls = 6, 4
	p := onWindows(t)
	p.client(20_000, "stub", "say", "hello")
	p.write("fixity.json", p.run("lifeloop-fixity", "profile"))
	var running sync.WaitGroup
	for caller := range callers {
		running.Go(func() {
			for call := range calls {
				answer, err := p.try(prompt("s", fmt.Sprint(caller, "-", call)), hookCommand("c")...)
				assert.NoError(t, err)
				assert.Contains(t, answer, "hello")
				assert.NotContains(t, answer, "systemMessage")
			}
			_, err := p.try("", "lifeloop-fixity", "add", fmt.Sprint("Keep to rule number ", caller))
			assert.NoError(t, err)
		})
	}
	running.Wait()
	sequences := map[uint64]bool{}
	for _, receipt := range p.receipts(contract.EventFrameOpening) {
		assert.Equal(t, contract.StatusDelivered, receipt.Status)
		sequences[*receipt.Sequence] = true
	}
	assert.Len(t, sequences, callers*calls)
	assert.Equal(t, callers, strings.Count(p.run("lifeloop-fixity", "list", "--all"), "Keep to rule"))
}

func TestCCD(t *testing.T) {
	p := onWindows(t)
	p.write("ccd.json", p.run("lifeloop-ccd", "profile"))
	p.hook("ccd", start("first"))
	p.hook("ccd", prompt("first", "Ship the CSV importer for the café"))
	p.run("lifeloop-ccd", "handoff", "write", "The parser is done.")
	given := p.hook("ccd", start("second"))
	assert.Contains(t, given, "Ship the CSV importer for the café")
	assert.Contains(t, given, "The parser is done.")
}
