package winshell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

const term = `'(?:[^']|'')*'|\[char\]0x[0-9A-F]{4}|\(Get-Item env:\w+\)\.Value`

var (
	terms = pattern(term)
	// A token is a sum of terms, a string, a bare word, or a single mark.
	tokens = pattern(`\((?:` + term + `)(?:\+(?:` + term + `))+\)|'(?:[^']|'')*'|"[^"]*"|[^\s;(){}&|'"]+|[^ \t\r]`)
	// guardWord matches all that a guard is made of, but for strings and the program's name.
	guardWord = pattern(`(?i)^([;(){}!@\n]|if|else|exit|\d|-\w+|\$\?|\$LASTEXITCODE|\$null|env:\w+|Get-Command|Test-Path|` +
		`Application|Leaf|Ignore|SilentlyContinue|ConvertTo-Json|Write-Output|echo|systemMessage=|\[Console\]::In\.ReadToEnd)$`)
	looksFirst  = pattern(`(?i)(Get-Command|Test-Path) .* hook `)
	ownExitCode = pattern(`(?i)exit [01][\s;}]*$`)
	cmdLine     = pattern(`^\((?:where /q|if not exist) .* exit 0\) & (.*) \|\| exit [01]$`)
)

// Parse recognizes a line for Windows that runs the hook and nothing else. One
// for PowerShell may be written by hand. In a plugin, it makes each path absolute.
func Parse(command string, plugin *asset.Plugin) (asset.Invocation, bool) {
	if !strings.Contains(command, " hook ") {
		return asset.Invocation{}, false
	}
	if match := cmdLine().FindStringSubmatch(command); match != nil {
		return asset.ParseInvocation(strings.NewReplacer(cmdPercent, "%", `\`, `\\`).Replace(match[1]))
	}
	if !IsBoth(command) {
		return parsePowerShell(command, plugin)
	}
	_, half, _ := strings.Cut(command, posixEnd)
	v, ok := parsePowerShell(half, plugin)
	return v, ok && (command == Line{v, plugin, false, 1}.Both() || command == Line{v, plugin, true, 1}.Both())
}

// IsCmd reports whether a command is in the form of [Line.Cmd].
func IsCmd(command string) bool { return cmdLine().MatchString(command) }

// Guarded reports whether a line that [Parse] recognizes is PowerShell that
// looks for the program first, and never passes on the hook's own exit code.
func Guarded(command string) bool {
	return looksFirst().MatchString(strings.ReplaceAll(command, "\n", " ")) && ownExitCode().MatchString(command)
}

func parsePowerShell(command string, plugin *asset.Plugin) (asset.Invocation, bool) {
	all := tokens().FindAllString(command, -1)
	start := slices.Index(all, "hook") - 1
	if start < 0 {
		return asset.Invocation{}, false
	}
	var words []string
	end := start
	for ; end < len(all) && !isMark(all[end]); end++ {
		words = append(words, value(all[end]))
	}
	if start > 0 && all[start-1] == "&" {
		start--
	} else if isText(all[start]) { // PowerShell does not run a string
		return asset.Invocation{}, false
	}
	for _, token := range slices.Concat(all[:start], all[end:]) {
		namesProgram := len(words) > 0 && strings.TrimSuffix(token, ".exe") == strings.TrimSuffix(words[0], ".exe")
		if !namesProgram && !isText(token) && !guardWord().MatchString(token) {
			return asset.Invocation{}, false
		}
	}
	if plugin != nil {
		return plugin.Parse(shellquote.Join(words...))
	}
	return asset.ParseInvocation(shellquote.Join(words...))
}

func isMark(token string) bool { return len(token) == 1 && strings.Contains(";(){}&|'\"\n", token) }

func isText(token string) bool { return len(token) > 1 && strings.Contains(`'"(`, token[:1]) }

// value returns what a token stands for, with a variable as $NAME.
func value(token string) string {
	if !isText(token) || token[0] == '"' {
		return strings.ReplaceAll(strings.Trim(token, `"`), "$env:", "$")
	}
	var units []uint16
	for _, part := range terms().FindAllString(token, -1) {
		switch part[0] {
		case '[':
			unit, _ := strconv.ParseUint(strings.TrimPrefix(part, "[char]0x"), 16, 16) // it has four digits
			units = append(units, uint16(unit))
			continue
		case '(':
			part = "$" + strings.TrimSuffix(strings.TrimPrefix(part, "(Get-Item env:"), ").Value")
		default:
			part = strings.ReplaceAll(part[1:len(part)-1], "''", "'")
		}
		units = append(units, utf16.Encode([]rune(part))...)
	}
	return string(utf16.Decode(units))
}

// pattern compiles an expression at its first use, so that no hook call pays for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
