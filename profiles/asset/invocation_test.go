package asset_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// A change to these bytes would undo every user's trust in their hooks.
func TestCommandLinesAreFrozen(t *testing.T) {
	plain := asset.Invocation{Bin: "lifeloop", Host: "claude", Profile: "tools/notes.json"}
	assert.Equal(t, `command -v lifeloop >/dev/null || exit 0; lifeloop hook --host claude --profile tools/notes.json || exit 1`, plain.Guarded(false))
	assert.Equal(t, `command -v lifeloop >/dev/null || ! echo '{"systemMessage":"Lifeloop is not installed, so its hooks are off."}' || exit 0; lifeloop hook --host claude --profile tools/notes.json || exit 1`, plain.Guarded(true))
	odd := asset.Invocation{Bin: "/my bin/lifeloop", Host: "codex", Profile: `/é/it's $HOME\n.json`, Pin: "0a", StateDir: "/s"}
	assert.Equal(t, `'/my bin/lifeloop' hook --host codex --profile '/é/it'\''s $''HOME'\\'n.json' --pin 0a --state-dir /s`, odd.String())
}

func TestParseInvocationReadsWhatIsRendered(t *testing.T) {
	word := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"0;", "||", "exit", "--pin", "a=b", "hook", "command"}))
	rapid.Check(t, func(t *rapid.T) {
		want := asset.Invocation{Bin: word.Draw(t, "bin"), Host: "codex", Profile: word.Draw(t, "profile"), StateDir: rapid.String().Draw(t, "state")}
		for _, command := range []string{want.String(), want.Guarded(false), want.Guarded(true)} {
			got, ok := asset.ParseInvocation(command)
			require.True(t, ok, command)
			require.Equal(t, want, got)
		}
	})
}

func TestParseInvocationByHand(t *testing.T) {
	for command, want := range map[string]bool{
		`lifeloop hook --profile=a.json --host claude`:                   true,
		`lifeloop hook --host claude --profile "a.json" || exit 1`:       true,
		`lifeloop hook --host claude --profile a.json && notify-send hi`: false,
		`lifeloop hook --host claude --profile`:                          false,
		`other hook --host claude`:                                       false,
		`command -v lint && lint`:                                        false,
		`command -v a; mine; exit 0; lifeloop hook --host a --profile b`: false,
		`echo "unclosed`: false,
	} {
		_, ok := asset.ParseInvocation(command)
		assert.Equal(t, want, ok, command)
	}
}

func TestGuardInRealShells(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "it's a $dir é")
	require.NoError(t, os.WriteFile(bin, []byte("#!/bin/sh\nprintf %s \"$5\"\nexit 2\n"), 0o700))
	const profile = "a b;$(false)`false`'\"\\\\*\n.json"
	for _, name := range []string{"sh", "bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			shell, err := exec.LookPath(name)
			if err != nil {
				t.Skip(err)
			}
			run := func(bin string, notice bool) (string, int) {
				cmd := exec.Command(shell, "-c", asset.Invocation{Bin: bin, Host: "h", Profile: profile}.Guarded(notice))
				cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + t.TempDir()}
				output, _ := cmd.CombinedOutput()
				return strings.TrimSpace(string(output)), cmd.ProcessState.ExitCode()
			}
			for _, notice := range []bool{false, true} {
				output, code := run(bin, notice)
				assert.Equal(t, profile, output)
				assert.Equal(t, 1, code, "exit 2 would block the prompt")
			}
			output, code := run("lifeloop", false)
			assert.Empty(t, output)
			assert.Zero(t, code)
			output, code = run("/missing/lifeloop", true)
			assert.JSONEq(t, `{"systemMessage": "Lifeloop is not installed, so its hooks are off."}`, output)
			assert.Zero(t, code)
		})
	}
}
