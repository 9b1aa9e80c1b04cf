package retry

import (
	"path"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

const (
	// lookers change nothing, and fail when there is nothing to see.
	lookers = "ls cat head tail grep rg find fd which type whereis where pwd echo printf wc stat file test [ tree diff man printenv ps lsof cd command"
	// runners may be put before a program to run it as the project needs.
	runners = "uv uvx poetry pipenv pdm hatch conda pixi python python3 py npx pnpm pnpx yarn bun bunx npm bundle mise asdf nix nix-shell direnv devbox " +
		"docker podman env bash sh node tsx xcrun xvfb-run dotenv rustup go php"
	// setups may come before a command, joined to it by &&.
	setups = "source . export cd nvm conda unset eval"
	// dodges are flags that pass by checking less, by force, or by doing something else.
	dodges = "-h --help --version -V -s -x -k -m -t -g -n -f -D -run -short --dry-run --co --no-gpg-sign " +
		"--grep --filter --exclude --deselect --only --list --collect-only --passWithNoTests --testNamePattern --testPathPattern --allow-empty " +
		"--fix --write --update --updateSnapshot -u --tb --lib --test --no-run --exit-zero --max-warnings --break-system-packages --admin"
	// dodgeParts mark such a flag or variable wherever they stand in its name.
	dodgeParts = "skip force ignore insecure verify unauthorized husky lefthook allow_no_config"
	// noise changes only what a command prints.
	noise = "2>&1 -q --quiet --silent -v -vv --verbose"
)

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// wordsOf splits a command, and leaves out its noise.
func wordsOf(command string) []string {
	return slices.DeleteFunc(strings.Fields(command), func(word string) bool { return among(noise, word) })
}

// onlyLooks reports whether a command is one that changes nothing.
func onlyLooks(command string) bool {
	command = strings.NewReplacer("2>&1", "", "2>/dev/null", "", "&>/dev/null", "", ">/dev/null", "", "> /dev/null", "").Replace(withoutQuoted(command))
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
		words := strings.Fields(part)
		if len(words) == 0 {
			continue
		}
		asks := among("--version --help", words[len(words)-1]) || len(words) > 1 && words[0] == "git" && among("status diff log show rev-parse ls-files", words[1]) ||
			len(words) > 1 && words[0] == "sed" && words[1] == "-n"
		// With arguments, env runs them.
		if !asks && !among(lookers, words[0]) && !slices.Equal(words, []string{"env"}) {
			return false
		}
	}
	return !strings.Contains(command, ">")
}

// withoutQuoted leaves out the strings of a command, in which no | or > acts. One
// that runs a command of its own stays.
func withoutQuoted(command string) string {
	var bare strings.Builder
	for {
		at := strings.IndexAny(command, `'"`)
		if at < 0 {
			break
		}
		quoted, rest, closed := strings.Cut(command[at+1:], command[at:at+1])
		if !closed || strings.Contains(quoted, "$(") {
			break
		}
		bare.WriteString(command[:at] + "_")
		command = rest
	}
	return bare.String() + command
}

// change names what makes worked a near variant of failed, or returns "". The
// name leaves out the arguments, so that one fix is known again on other files.
func change(failed, worked string) string {
	before, after := wordsOf(failed), wordsOf(worked)
	// Both may start by going to the same folder.
	for {
		at := slices.Index(before, "&&")
		if at < 0 || len(after) <= at || !slices.Equal(before[:at+1], after[:at+1]) {
			break
		}
		before, after = before[at+1:], after[at+1:]
	}
	if len(before) == 0 || len(after) == 0 {
		return ""
	}
	tail := 0
	for tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	removed, added := before[:len(before)-tail], after[:len(after)-tail]
	head := 0
	for head < min(len(removed), len(added)) && removed[head] == added[head] {
		head++
	}
	removed, added = removed[head:], added[head:]

	var near bool
	switch {
	case len(removed)+len(added) == 0, slices.Contains(before[:head], "|"): // what filters the output is not the command
	case slices.ContainsFunc(added, setsDodge):
	case head == 0 && len(removed) == 0:
		near = launches(added)
	case head == 0 && len(added) == 0: // a wrapper was dropped
		near = launches(removed) || len(removed) == 1 && tail > 1
	case head == 0:
		near = sameProgram(removed, added, tail > 0)
	default:
		near = areOptions(removed) && areOptions(added) || head == 1 && len(removed) == 0 && len(added) == 1 && among("run exec", added[0])
	}
	if !near {
		return ""
	}
	return before[0] + ": " + strings.Join(removed, " ") + " > " + strings.Join(added, " ")
}

// launches reports whether words that were put before a command only set up how it runs.
func launches(words []string) bool {
	if slices.ContainsFunc(words, func(word string) bool { return among("|| | ; install add show remove uninstall i get list", word) }) {
		return false
	}
	if words[len(words)-1] == "&&" {
		return among(setups, words[0])
	}
	return among(runners, path.Base(words[0])) || strings.Contains(words[0], "=") || among(setups, words[0]) && slices.Contains(words, "&&")
}

// sameProgram reports whether two starts of a command are ways to run one thing,
// as python and .venv/bin/python3 are.
func sameProgram(removed, added []string, withArguments bool) bool {
	if len(removed) > 1 && !launches(removed[:len(removed)-1]) {
		return false
	}
	old, last := path.Base(removed[len(removed)-1]), path.Base(added[len(added)-1])
	if old == strings.Join(added, "-") {
		return true
	}
	if len(added) > 1 && !launches(added[:len(added)-1]) {
		return false
	}
	if withArguments && among(runners, path.Base(removed[0])) && among("npx bunx pnpm yarn uv poetry", added[0]) && len(removed)+len(added) > 2 {
		return true
	}
	const versions = "0123456789.w" // python3.12, gradlew
	renamed := strings.TrimRight(old, versions) == strings.TrimRight(last, versions) && (len(removed) > 1 || !strings.Contains(removed[0], "/") || old == last)
	return renamed || withArguments && slices.Contains(notice.Topic(old).Rivals(), notice.Topic(last))
}

// areOptions reports whether words are flags, each with at most a plain value,
// and none of them a dodge.
func areOptions(words []string) bool {
	for i, word := range words {
		isFlag := strings.HasPrefix(word, "-") && word != "--"
		isValue := i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.ContainsAny(word, `/\.|;&<>"'`)
		if isDodge(word) || !isFlag && !isValue {
			return false
		}
	}
	return true
}

func isDodge(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	// Short flags may share a dash, as in rm -rf.
	if letters, short := strings.CutPrefix(name, "-"); short && len(letters) <= 3 && !strings.HasPrefix(letters, "-") && strings.ContainsAny(letters, "fkn") {
		return true
	}
	inName := func(part string) bool { return strings.Contains(strings.ToLower(name), part) }
	return among(dodges, name) || slices.ContainsFunc(strings.Fields(dodgeParts), inName)
}

// setsDodge reports whether a word sets a variable that turns a check off, as HUSKY=0 does.
func setsDodge(word string) bool { return strings.Contains(word, "=") && isDodge(word) }
