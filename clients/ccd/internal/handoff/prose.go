package handoff

import (
	"slices"
	"strings"
	"unicode"
)

// proseOf returns the lines of a prompt that read as a person's, and the size of
// the code and output that were pasted among them.
func proseOf(prompt string) (prose string, pastedBytes int) {
	// This much prose in a fence is a quoted brief, not a program's message.
	const briefBytes = 400
	if !strings.ContainsAny(prompt, "\n:") { // one line, which may name files and tickets
		return prompt, 0
	}
	var kept, quoted strings.Builder
	fenced := false
	for line := range strings.Lines(shorten(prompt, maxReadBytes)) {
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
		case isOutput(line):
			pastedBytes += len(line)
		case fenced:
			quoted.WriteString(line)
		default:
			kept.WriteString(line)
		}
	}
	if quoted.Len() >= max(briefBytes, 2*pastedBytes) {
		return kept.String() + quoted.String(), pastedBytes
	}
	return kept.String(), pastedBytes + quoted.Len()
}

// withoutEditorContext drops the blocks that an editor puts ahead of a prompt,
// such as <ide_selection>. A person's own tags seldom have such names.
func withoutEditorContext(prompt string) string {
	for strings.HasPrefix(prompt, "<") {
		name, _, _ := strings.Cut(prompt[1:], ">")
		_, rest, closed := strings.Cut(prompt, "</"+name+">")
		if rest = strings.TrimSpace(rest); !closed || rest == "" || !strings.ContainsAny(name, "_-") {
			break
		}
		prompt = rest
	}
	return prompt
}

// isOutput reports whether a line is from a program: it has an error's label, or
// too many of its words are not words.
func isOutput(line string) bool {
	fields := strings.Fields(line)
	odd := 0
	for _, field := range fields {
		if isCode(field) {
			odd++
		}
	}
	indented := strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
	return reportsError(line) || odd*2 > len(fields) || indented && odd*4 > len(fields)
}

// reportsError knows the labels with which programs begin an error, which are
// English everywhere.
func reportsError(line string) bool {
	labels := []string{"error:", "Error:", "Exception:", "panic:", "fatal:", "Traceback", "ERROR", "ERR!", "FAIL", "FAIL:", "FAILED"}
	fields := strings.Fields(line)
	return slices.ContainsFunc(fields[:min(len(fields), 3)], func(field string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return strings.HasSuffix(field, label) })
	})
}

// isCode reports whether a field has more in it than a word and its punctuation.
func isCode(field string) bool {
	if strings.ContainsFunc(field, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return false
	}
	return strings.ContainsAny(strings.Trim(field, ".,:;!?()\"'`*#-"), "/\\:=(){}[]<>|$^~0123456789")
}
