package notice

import (
	"slices"
	"strings"
)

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

// Fix makes a report of a fix. Its topic is the command that it quotes, if any.
func Fix(text string) Report {
	text = Shorten(text)
	if parts := strings.Split(text, "`"); len(parts) >= 3 && strings.Contains(parts[1], " ") {
		return Report{Text: text, Topic: TopicOf(parts[1])}
	}
	const telling list = " i i've we it this that by was to is fixed solved resolved fix solution did trick issue problem error "
	remedy := slices.DeleteFunc(split(text), func(word string) bool { return telling.has(word) || isLightVerb(word) })
	return Report{Text: text, Topic: TopicOf(strings.Join(remedy, " "))}
}

// isLightVerb reports whether a word is a verb that adds nothing to a topic.
func isLightVerb(word string) bool {
	const verbs list = " use add write run call create leave put include insert introduce import invoke execute install do make go stick prefer favor favour keep be have want need "
	base, isGerund := strings.CutSuffix(word, "ing")
	return verbs.has(word) || isGerund && base != "" && (verbs.has(base) || verbs.has(base+"e") || verbs.has(base[:len(base)-1]))
}

func isNumber(word string) bool { return word != "" && '0' <= word[0] && word[0] <= '9' }

// Shorten puts text on one line, and cuts it to the length that a signal keeps.
func Shorten(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText-len("…")], "") + "…"
}
