package readiness

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	codeWord = regexp.MustCompile(`[\w-]+(\.[\w-]+)*`)
	variable = regexp.MustCompile(`\bLIFELOOP_[A-Z_]*[A-Z]\b`)
	// compound matches a JSON field, a code or a dotted name.
	compound = regexp.MustCompile(`^[a-z][a-z0-9]*([._][a-z][a-z0-9]*)+$`)
	bareFlag = regexp.MustCompile(`^--[a-z][a-z-]*`)
	makeGoal = regexp.MustCompile(`^make ([a-z-]+)`)
)

// foreignNames are in the docs and rightly not in the code: other programs' flags and tools,
// and a variable that the reader sets.
var foreignNames = []string{
	"--acp", "--autocompact", "--bare", "--ephemeral", "--include-directories", "--no-session-persistence",
	"--no-extensions", "--no-verify", "--plugin-dir", "--pure", "--safe-mode", "--settings",
	"followup_task", "write_stdin",
	"LIFELOOP_SRC",
}

// names checks the names that the docs give outside a command line, and that
// each environment variable is among them.
func names(c *checkout, r *report) {
	known, variables := readNames(c)
	for _, command := range c.commands {
		for _, flag := range command.Flags {
			known["--"+flag.Name] = true
		}
	}
	count := 0
	for _, p := range c.pages {
		for _, span := range slices.Concat(p.spans, p.scripts) {
			for _, name := range namesIn(span.text) {
				count++
				delete(variables, name)
				if !known[name] && !isComposed(name, known) && !slices.Contains(foreignNames, name) {
					r.add(span.at, "correct the name; if it is another program's, add it to readiness.foreignNames", "%s is nowhere in the code", name)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		r.add(name, "document it", "is used in %s, and is in no page", variables[name])
	}
	r.counted(count, "fields, codes, variables, flags and make goals")
}

// readNames returns each word of the code, and a file that uses each variable.
func readNames(c *checkout) (known map[string]bool, variables map[string]string) {
	code := c.filesThat(func(f file) bool {
		// These hold wrong names on purpose. So do tests, but the live suite's
		// own commands and variables have docs.
		if f.under("tools/internal/breaks", "tools/internal/readiness") {
			return false
		}
		return path.Ext(f.name) != ".md" && (!f.isTest() || f.under("tools/live", "cli/internal/live"))
	})
	known, variables = map[string]bool{}, map[string]string{}
	for _, f := range code {
		for _, word := range codeWord.FindAllString(f.name+" "+f.text, -1) {
			known[word] = true
			for part := range strings.SplitSeq(word, ".") {
				known[part] = true
			}
		}
		for line := range strings.Lines(f.text) {
			if goal, _, ok := strings.Cut(line, ":"); ok && f.name == "Makefile" {
				known["make "+goal] = true
			}
		}
		if path.Ext(f.name) == ".go" && !f.isTest() && !f.under("tools") {
			for _, name := range variable.FindAllString(f.text, -1) {
				variables[name] = f.name
			}
		}
	}
	return known, variables
}

func namesIn(code string) []string {
	found := variable.FindAllString(code, -1)
	for _, pattern := range []*regexp.Regexp{compound, bareFlag, makeGoal} {
		found = append(found, pattern.FindAllString(code, 1)...)
	}
	return found
}

// isComposed reports whether a name is made of known parts, such as
// metadata.budget_bytes, or is that of an example file.
func isComposed(name string, known map[string]bool) bool {
	// The code may join a prefix and a value, as for the code delivery_absent.
	if prefix, value, ok := strings.Cut(name, "_"); ok && known[prefix+"_"] && known[value] {
		return true
	}
	if slices.Contains([]string{".json", ".md", ".py", ".sh", ".toml", ".txt"}, path.Ext(name)) {
		return true
	}
	parts := strings.Split(name, ".")
	isEvent := slices.Contains([]string{"session", "frame", "context", "supervisor", "capability", "receipt"}, parts[0])
	return !isEvent && !slices.ContainsFunc(parts, func(part string) bool { return !known[part] })
}
