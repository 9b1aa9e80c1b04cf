package readiness

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

// A grammar is every command of lifeloop, the clients and gate.
type grammar []describe.Command

func (g grammar) find(path string) (describe.Command, bool) {
	for _, c := range g {
		if c.Path == path {
			return c, true
		}
	}
	return describe.Command{}, false
}

func (g grammar) isGroup(c describe.Command) bool {
	return slices.ContainsFunc(g, func(other describe.Command) bool { return strings.HasPrefix(other.Path, c.Path+" ") })
}

// commandLines checks each command line in the docs and in the programs' help.
func commandLines(c *checkout, r *report) {
	count := 0
	judge := func(line excerpt, bare bool) {
		for _, words := range simpleCommands(line.text) {
			problem, ours := c.commands.judge(words, bare)
			if ours {
				count++
			}
			if problem != "" {
				r.add(line.at, "write the command line as the program takes it", "%s", problem)
			}
		}
	}
	for _, p := range c.pages {
		for _, line := range p.scripts {
			judge(line, false)
		}
		for _, span := range p.spans {
			judge(span, true)
		}
	}
	for _, command := range c.commands {
		for line := range strings.Lines(command.Example) {
			judge(excerpt{command.Path + " --help", line}, false)
		}
	}
	r.counted(count, "command lines in the docs and the help")
}

var (
	shellWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"';()` + "`" + `])+|[;()]`)
	// literal matches a word that stands for itself, unlike a placeholder.
	literal = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
)

// simpleCommands splits a line of shell, or a synopsis, into its commands.
func simpleCommands(line string) [][]string {
	commands := [][]string{nil}
	for _, word := range shellWord.FindAllString(strings.ReplaceAll(line, `\|`, "|"), -1) {
		last := &commands[len(commands)-1]
		switch {
		case strings.HasPrefix(word, "#"):
			return commands
		case slices.Contains([]string{"|", "||", "&&", ";", "(", ")", "<", ">", ">>"}, word):
			commands = append(commands, nil)
		case len(*last) == 0 && strings.Contains(word, "=") && word[0] != '-': // a variable
		case slices.Equal(*last, []string{"go", "run"}):
			*last = []string{word}
		default:
			*last = append(*last, strings.Trim(word, "[]…"))
		}
	}
	return commands
}

// judge says whether the words are a command line of ours, and what is wrong
// with it. A bare one may leave out its program, as prose does.
func (g grammar) judge(words []string, bare bool) (problem string, ours bool) {
	if len(words) < 2 {
		return "", false
	}
	if program, ok := g.find(path.Base(words[0])); ok {
		return g.parse(program, words[1:]), true
	}
	for _, c := range g {
		if _, name, _ := strings.Cut(c.Path, " "); bare && name == words[0] {
			if problem, ours = g.parse(c, words[1:]), true; problem == "" {
				break
			}
		}
	}
	return problem, ours
}

func (g grammar) parse(c describe.Command, words []string) string {
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		word := words[i]
		switch child, isChild := g.find(c.Path + " " + word); {
		case isChild:
			c = child
		case len(word) > 1 && word[0] == '-':
			for name := range strings.SplitSeq(word, "|") {
				name, value, joined := strings.Cut(name, "=")
				flag, ok := g.flag(c, name)
				if !ok {
					return fmt.Sprintf("%s has no flag %s", c.Path, name)
				}
				if !joined && flag.Type != "bool" && i+1 < len(words) && !strings.HasPrefix(words[i+1], "--") {
					i++
					value = words[i]
				}
				if wrong := notAmong(value, flag.Choices); wrong != "" {
					return fmt.Sprintf("%s %s does not take %q", c.Path, name, wrong)
				}
			}
		case word == "help" && !strings.Contains(c.Path, " "):
		case g.isGroup(c) && literal.MatchString(word):
			return fmt.Sprintf("%s has no command %q", c.Path, word)
		case notAmong(word, c.Choices) != "":
			return fmt.Sprintf("%s does not take %q", c.Path, word)
		}
	}
	return ""
}

// flag finds a flag of the command or of one below it, since cobra lets a flag
// come before its command.
func (g grammar) flag(c describe.Command, name string) (describe.Flag, bool) {
	if name == "--help" || name == "-h" {
		return describe.Flag{Type: "bool"}, true
	}
	for _, other := range g {
		i := slices.IndexFunc(other.Flags, func(f describe.Flag) bool { return name == "--"+f.Name || name == "-"+f.Shorthand })
		if i >= 0 && strings.HasPrefix(other.Path+" ", c.Path+" ") {
			return other.Flags[i], true
		}
	}
	return describe.Flag{}, false
}

// notAmong returns the first of the values, written as a|b, that is no choice.
func notAmong(values string, choices []string) string {
	for value := range strings.SplitSeq(values, "|") {
		if len(choices) > 0 && literal.MatchString(value) && !slices.Contains(choices, value) {
			return value
		}
	}
	return ""
}
