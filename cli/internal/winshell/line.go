// Package winshell writes and reads command lines for the shells of Windows:
// PowerShell 5.1 and 7, and cmd.exe. It is pure.
package winshell

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// A Line is one hook entry. Like the POSIX ones, its rendered forms never
// change, because some harnesses trust a hook by those bytes.
type Line struct {
	asset.Invocation
	// Plugin is set for an entry in a plugin.
	Plugin *asset.Plugin
	// Notice has a missing program reported to the user.
	Notice bool
	// Failure is the exit code for any fault.
	Failure int
}

const (
	notice       = "Lifeloop is not installed, so its hooks are off."
	pluginNotice = "A plugin needs Lifeloop, which is not installed, so its hooks are off. " +
		"To get it, see https://github.com/lifeloop-dev/lifeloop"
	// Harnesses also call their start hook at a resume, and after a compaction.
	newSession = "'.source.: *.startup.'"
)

// PowerShell returns the line for PowerShell.
//
// It is ASCII with no double quote, so it survives any way of passing it. It
// names no variable, since some harnesses expand $NAME themselves. The hook is in
// no pipeline, so PowerShell hands it the streams and decodes neither. Every path
// ends in an exit, so nothing that a harness appends is run.
func (l Line) PowerShell() string {
	var text, tell string
	if l.Notice {
		tell = "ConvertTo-Json -Compress @{systemMessage=" + Quote(l.notice()) + "}"
		if l.Plugin != nil {
			tell = "if ([Console]::In.ReadToEnd() -match " + newSession + ") { " + tell + " }"
		}
		tell += "; "
	}
	if l.Plugin != nil {
		text = "if (-not (Test-Path env:" + l.Plugin.Variable + ")) { exit 0 }; "
	}
	return text + fmt.Sprintf("if (-not (%s)) { %sexit 0 }; & %s; if ($?) { exit 0 }; exit %d",
		l.found(), tell, l.join(l.powerShellWord), l.Failure)
}

func (l Line) notice() string {
	if l.Plugin != nil {
		return pluginNotice
	}
	return notice
}

var wildcard = pattern("[][*?`]")

// found tests for the program. Get-Command would take a path as a pattern.
func (l Line) found() string {
	if !isPath(l.Bin) {
		return "Get-Command " + Word(wildcard().ReplaceAllString(l.Bin, "`$0")) + " -CommandType Application -ErrorAction Ignore"
	}
	test := func(path string) string { return "Test-Path -PathType Leaf -LiteralPath " + l.powerShellWord(path) }
	if strings.HasSuffix(strings.ToLower(l.Bin), ".exe") {
		return test(l.Bin)
	}
	return "(" + test(l.Bin) + ") -or (" + test(l.Bin+".exe") + ")"
}

func isPath(program string) bool { return strings.ContainsAny(program, `/\`) }

func (l Line) powerShellWord(word string) string {
	if below, ok := l.inPlugin(word); ok {
		return "((Get-Item env:" + l.Plugin.Variable + ").Value+" + strings.Join(pieces(below), "+") + ")"
	}
	return Word(word)
}

func (l Line) inPlugin(path string) (string, bool) {
	if l.Plugin == nil {
		return "", false
	}
	below, ok := l.Plugin.Below(path)
	return "/" + below, ok
}

func (l Line) join(quote func(string) string) string {
	args := l.Args()
	for i, arg := range args {
		if strings.HasSuffix(arg, `\`) {
			arg += "." // the same folder; the backslash would escape a closing quote
		}
		args[i] = quote(arg)
	}
	return strings.Join(args, " ")
}

// To PowerShell, all from <# to #> is a comment. To sh, the back-ticks hide the
// first mark, and the second starts a comment.
const (
	posixStart = "echo `# <#` >/dev/null; "
	posixEnd   = " #> | Out-Null; "
)

// Both returns a line that works in PowerShell and in sh or bash, for a harness
// with one command for every system. To bash, PowerShell alone is a syntax
// error, whose exit 2 would block a teammate's prompt.
func (l Line) Both() string {
	var text, tell string
	if l.Notice {
		tell = `echo '{"systemMessage":"` + l.notice() + `"}'; `
		if l.Plugin != nil {
			tell = "if grep -q " + newSession + "; then " + tell + "fi; "
		}
	}
	if l.Plugin != nil {
		text = `if test -z "$` + l.Plugin.Variable + `"; then exit 0; fi; `
	}
	text += fmt.Sprintf("if ! command -v %s >/dev/null; then %sexit 0; fi; if %s; then exit 0; fi; exit %d",
		l.posixWord(l.Bin), tell, l.join(l.posixWord), l.Failure)
	return posixStart + text + posixEnd + l.PowerShell()
}

// IsBoth reports whether a command is in the form of [Line.Both].
func IsBoth(command string) bool { return strings.HasPrefix(command, posixStart) }

// posixWord also keeps a word from ending PowerShell's comment.
func (l Line) posixWord(word string) string {
	root := ""
	if below, ok := l.inPlugin(word); ok {
		root, word = `"$`+l.Plugin.Variable+`"`, below
	}
	if bare().MatchString(word) {
		return root + word
	}
	return root + "'" + strings.NewReplacer("'", `'\''`, "$", "$''", "#", "#''").Replace(word) + "'"
}

// Cmd returns the line for cmd.exe, which has no notice.
func (l Line) Cmd() string {
	// Outside the quotes, a caret spoils the name of any variable that a % would start.
	quote := func(word string) string { return strings.ReplaceAll(doubleQuote(word), "%", cmdPercent) }
	guard := "(where /q " + quote(l.Bin) + " || exit 0)"
	if isPath(l.Bin) {
		guard = "(if not exist " + quote(l.Bin) + " if not exist " + quote(l.Bin+".exe") + " exit 0)"
	}
	return fmt.Sprintf("%s & %s || exit %d", guard, l.join(quote), l.Failure)
}

const cmdPercent = `"^%"`

// Direct returns the line for a harness that splits it into words itself.
func (l Line) Direct() string { return l.join(doubleQuote) }

// bareOutsidePowerShell may start with a digit, so a plain line has the bytes of the POSIX one.
var bareOutsidePowerShell = pattern(`^[\w./:+@-]+$`)

// doubleQuote escapes nothing, since no path on Windows holds a double quote.
func doubleQuote(word string) string {
	if bareOutsidePowerShell().MatchString(word) {
		return word
	}
	return `"` + word + `"`
}
