package notice

import (
	"slices"
	"strings"
	"unicode"
)

// maxReports bounds what one text can teach: the first errors in a log are the
// causes, and the rest mostly follow from them.
const maxReports = 3

// Errors returns the error messages in a prompt or a reply, such as a compiler
// or a runtime prints them.
func Errors(text string) []Report {
	var found []Report
	for line := range strings.Lines(text) {
		if message := messageIn(line); message != "" && !isEcho(line) {
			report := Error(message)
			if !slices.ContainsFunc(found, func(r Report) bool { return r.Topic == report.Topic }) {
				found = append(found, report)
			}
		}
		if len(found) == maxReports {
			break
		}
	}
	return found
}

// messageIn returns the line from its error label on, or "".
func messageIn(line string) string {
	for at := 0; ; {
		colon := strings.Index(line[at:], ": ")
		if colon < 0 {
			return ""
		}
		colon += at
		start := at + strings.LastIndexAny(line[at:colon], " \t`\"(*") + 1
		label, message := line[start:colon], line[start:]
		at = colon + len(": ")
		if start > 0 && strings.ContainsAny(line[start-1:start], "`\"") {
			message, _, _ = strings.Cut(message, line[start-1:start])
		}
		if len(message) <= len(label)+len(": ") {
			continue
		}
		detail := message[len(label)+len(": "):]
		if strings.HasPrefix(detail, "command not found") {
			return strings.TrimSpace(message)
		}
		// In "I get this error: ..." the word is prose, and the message follows.
		inProse := label == "error" && start > 1 && line[start-1] == ' ' && line[start-2] != ':'
		if isErrorLabel(label, line[:start]) && !inProse && !isCode(line[:start], detail) {
			return strings.TrimSpace(message)
		}
	}
}

func isErrorLabel(label, before string) bool {
	return strings.HasSuffix(label, "Error") && !strings.HasPrefix(label, "on") || strings.HasSuffix(label, "Exception") ||
		list(" error ERROR fatal FATAL panic undefined ENOENT EACCES EADDRINUSE ECONNREFUSED ").has(label) ||
		strings.HasPrefix(label, "error[") || strings.HasSuffix(before, "error ") && strings.ContainsFunc(label, unicode.IsDigit)
}

// isCode tells a message from source that handles one, such as "error: string;".
func isCode(before, detail string) bool {
	detail = strings.TrimSpace(detail)
	return len(detail) < 8 || strings.ContainsAny(detail[len(detail)-1:], "{;,") || strings.Contains(detail, "%w") ||
		strings.HasSuffix(before, `("`) || strings.HasSuffix(before, "except ")
}

// Error makes a report of an error message. Its topic leaves out what changes
// from run to run: numbers, addresses and folders.
func Error(message string) Report {
	message = Shorten(message)
	var parts []string
	for i, word := range split(message) {
		word = word[strings.LastIndexAny(word, `/\`)+1:]
		if i > 0 && (isNumber(word) || strings.Contains(word, ":")) {
			word = strings.TrimRight(word, "0123456789:")
			if isNumber(word) {
				word = ""
			}
		}
		if word != "" {
			parts = append(parts, word)
		}
	}
	return Report{Text: message, Topic: join(parts)}
}

// Fixes returns the sentences of a prompt or a reply that say what fixed something.
func Fixes(text string) []Report {
	var found []Report
	for sentence := range prose(text) {
		if len(found) == maxReports || len(sentence) > maxText || strings.HasSuffix(sentence, "?") || !mayClaimFix(sentence) {
			continue
		}
		if w := split(sentence); claimsFix(w) && !w.contains("not|never|nothing|neither|can|could|should|would|might|may|will|if|maybe|probably|usually") {
			found = append(found, Fix(strings.TrimRight(sentence, ".;!")))
		}
	}
	return found
}

// mayClaimFix spares most sentences of a long reply the cost of splitting.
func mayClaimFix(sentence string) bool {
	lower := strings.ToLower(sentence)
	return strings.Contains(lower, "fix") || strings.Contains(lower, "sol") || strings.Contains(lower, "trick")
}

func claimsFix(w words) bool {
	if _, rest, ok := w.cut("fixed|resolved|solved"); ok && rest.contains("by") {
		return true
	}
	remedy, _, ok := w.cut("fixed it|solved it|resolved it|did the trick|fixed the")
	return ok && remedy.skip("i|i've|we|have|you|thanks|also").topic() != "" || w.contains("the fix was|the solution was")
}

// Fix makes a report of a fix. Its topic is the command that it quotes, if any.
func Fix(text string) Report {
	text = Shorten(text)
	if parts := strings.Split(text, "`"); len(parts) >= 3 && strings.Contains(parts[1], " ") {
		return Report{Text: text, Topic: TopicOf(parts[1])}
	}
	const telling list = " i i've we it this that by was to is fixed solved resolved fix solution did trick issue problem error "
	remedy := slices.DeleteFunc(split(text), func(word string) bool { return telling.has(word) || lightVerbs.hasVerb(word) })
	return Report{Text: text, Topic: TopicOf(strings.Join(remedy, " "))}
}

// Denies reports whether a prompt opens by saying that the last fix failed.
func Denies(prompt string) bool {
	return split(prompt[:min(len(prompt), maxText)]).contains(
		"still fails|still failing|still broken|still not|still get|still getting|still see|still happens|still there|same error|" +
			"didn't work|did not work|didn't help|did not help|didn't fix|did not fix|doesn't work|not fixed|no luck")
}

// Shorten puts text on one line, and cuts it to the length that a signal keeps.
func Shorten(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText-len("…")], "") + "…"
}
