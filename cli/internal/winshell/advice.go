package winshell

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Advice returns, for PowerShell, the POSIX commands that a finding offers as its fix.
func Advice(posix string) string {
	var commands []string
	pending := ""
	for line := range strings.Lines(posix) {
		pending += line
		// A line may be continued, or end inside quotes.
		if words, err := shellquote.Split(pending); err == nil && len(words) > 0 && !strings.HasSuffix(line, "\\\n") {
			commands, pending = append(commands, translate(words)), ""
		}
	}
	return strings.Join(commands, "\n")
}

func translate(words []string) string {
	last := words[len(words)-1]
	switch words[0] {
	case "unset":
		return "Remove-Item env:" + last
	case "export":
		name, value, _ := strings.Cut(last, "=")
		return "$env:" + name + " = " + Quote(value)
	case "cd":
		return "Set-Location -LiteralPath " + Word(last)
	case "rm":
		return "Remove-Item -Recurse -LiteralPath " + Word(last)
	case "(cd": // (cd FOLDER && COMMAND)
		inner := append(slices.Clone(words[3:len(words)-1]), strings.TrimSuffix(last, ")"))
		return "Push-Location -LiteralPath " + Word(words[1]) + " -ErrorAction Stop; try { " + translate(inner) + " } finally { Pop-Location }"
	}
	if n := len(words) - 2; n > 0 && words[n] == "|" && last == "iex" {
		return translate(words[:n]) + " | iex"
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Word(word)
	}
	if quoted[0] != words[0] {
		quoted[0] = "& " + quoted[0]
	}
	return strings.Join(quoted, " ")
}
