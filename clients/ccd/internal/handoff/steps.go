package handoff

import (
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const maxSteps = 16

// stepsOf returns a key for each of a command's last steps. It leaves out what
// an agent varies between runs of one command: the folder, redirections and
// filters. It also leaves out the steps that only look, whose failure is an
// answer and not a fault.
func stepsOf(command string) []string {
	var steps []string
	eachStep(command, func(step string) {
		words := strings.Fields(step)
		if i := slices.IndexFunc(words, isRedirection); i >= 0 {
			words = words[:i]
		}
		if len(words) == 0 || onlyLooks(words) {
			return
		}
		// A commit or a rebase that failed is mended with other arguments.
		if words[0] == "git" || words[0] == "gh" {
			words = words[:min(len(words), 2)]
		}
		steps = push(steps, contract.Digest(strings.Join(words, " "))[len("sha256:"):][:8], maxSteps)
	})
	return steps
}

// eachStep visits the first command of each pipeline. It knows a shell's
// quotes and here-documents, and no more of its grammar.
func eachStep(command string, visit func(step string)) {
	var quote byte
	start, piped := 0, false
	command = strings.ReplaceAll(command, "\\\n", " ") + "\n"
	for i := 0; i < len(command); i++ {
		switch c, rest := command[i], command[i:]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '\n' || c == ';' || c == '|' || strings.HasPrefix(rest, "&&"):
			step := command[start:i]
			if !piped {
				visit(step)
			}
			if strings.HasPrefix(rest, "&&") || strings.HasPrefix(rest, "||") {
				i++
			} else if c == '\n' {
				i += hereDocumentLen(step, rest)
			}
			start, piped = i+1, c == '|' && !strings.HasPrefix(rest, "||")
		}
	}
	if quote != 0 && !piped {
		visit(command[start:])
	}
}

// hereDocumentLen measures the here-document that a step opens, which is at the
// start of rest. It is 0 if there is none.
func hereDocumentLen(step, rest string) int {
	_, opening, _ := strings.Cut(step, "<<")
	words := strings.Fields(opening)
	if len(words) == 0 {
		return 0
	}
	end := "\n" + strings.Trim(words[0], `-'"`)
	if at := strings.Index(rest, end+"\n"); at >= 0 {
		return at + len(end)
	}
	return 0
}

func isRedirection(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, "12&"), ">") }

func onlyLooks(words []string) bool {
	if words[0] == "git" && len(words) > 1 {
		return strings.Contains(" diff grep log show status ", " "+words[1]+" ")
	}
	return strings.HasPrefix(words[0], "#") ||
		strings.Contains(" [ awk cat cd command diff echo find grep head ls nl pwd rg sed sleep stat tail test true type wc which ", " "+words[0]+" ")
}
