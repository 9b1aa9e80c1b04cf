package winshell_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

func plain() asset.Invocation {
	return asset.Invocation{Bin: "lifeloop", Host: "codex", Profile: "notes.json"}
}

func TestLinesKeepTheirBytes(t *testing.T) {
	line := winshell.Line{Invocation: plain(), Failure: 1}
	const powerShell = "if (-not (Get-Command lifeloop -CommandType Application -ErrorAction Ignore)) { exit 0 }; " +
		"& lifeloop hook --host codex --profile notes.json; if ($?) { exit 0 }; exit 1"
	assert.Equal(t, powerShell, line.PowerShell())
	assert.Equal(t, "echo `# <#` >/dev/null; if ! command -v lifeloop >/dev/null; then exit 0; fi; "+
		"if lifeloop hook --host codex --profile notes.json; then exit 0; fi; exit 1 #> | Out-Null; "+powerShell, line.Both())
	line.Profile = "C:/a b/%OS%.json"
	assert.Equal(t, `(where /q lifeloop || exit 0) & lifeloop hook --host codex --profile "C:/a b/"^%"OS"^%".json" || exit 1`, line.Cmd())
	assert.Equal(t, `lifeloop hook --host codex --profile "C:/a b/%OS%.json"`, line.Direct())
	line.Profile, line.Pin = "C:/notes.json", "5fd5"
	assert.Equal(t, line.String(), line.Direct())
}

func TestAnyPathIsReadBack(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ab '‘’‚‛$`;[]%#>(){}&|+é😀")
	plugin := &asset.Plugin{Dir: t.TempDir(), Variable: "ROOT"}
	name := func() string {
		runes := make([]rune, 1+random.IntN(8))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	for range 300 {
		line := winshell.Line{Invocation: asset.Invocation{Bin: "C:/" + name(), Host: "codex", Profile: name()}, Notice: random.IntN(2) == 0, Failure: 1}
		commands := []string{line.Cmd()}
		if random.IntN(2) == 0 {
			line.Plugin, line.Profile, commands = plugin, filepath.Join(plugin.Dir, name()), nil
		}
		require.Regexp(t, `^[ !#-~]+$`, line.PowerShell())
		for _, command := range append(commands, line.PowerShell(), line.Both()) {
			got, ok := winshell.Parse(command, line.Plugin)
			require.True(t, ok, command)
			require.Equal(t, line.Invocation, got, command)
		}
	}
}

func TestLinesWrittenByHand(t *testing.T) {
	const hook = "lifeloop hook --host codex --profile notes.json"
	for command, want := range map[string]struct{ ours, guarded bool }{
		"if (-not (Get-Command lifeloop -ErrorAction Ignore)) { exit 0 }; " + hook + "; if ($LASTEXITCODE -ne 0) { exit 1 }": {true, true},
		"if (Get-Command 'lifeloop' -ea SilentlyContinue) { & " + hook + " }; exit 0":                                        {true, true},
		"& " + hook:                    {true, false},
		hook + "; exit $LASTEXITCODE":  {true, false},
		hook + "; Remove-Item notes":   {},
		hook + " | Tee-Object log":     {},
		plain().Guarded(false):         {},
		"'lifeloop'" + hook[8:] + "; ": {},
	} {
		_, ok := winshell.Parse(command, nil)
		assert.Equal(t, want.ours, ok, command)
		assert.Equal(t, want.guarded, winshell.Guarded(command), command)
	}
}

func TestAdvice(t *testing.T) {
	for posix, want := range map[string]string{
		"":                                "",
		"unset A":                         "Remove-Item env:A",
		`export A=/b\ c`:                  "$env:A = '/b c'",
		"cd '/a [b]'":                     "Set-Location -LiteralPath '/a [b]'",
		"rm -r /a":                        "Remove-Item -Recurse -LiteralPath /a",
		"x add ./\nx add a@b":             "x add './'\nx add 'a@b'",
		"'/a b/x' y \\\n  --script | iex": "& '/a b/x' y --script | iex",
	} {
		assert.Equal(t, want, winshell.Advice(posix))
	}
}
