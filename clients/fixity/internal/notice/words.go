package notice

import (
	"slices"
	"strings"
)

// words are the lower-case words of a clause, without punctuation.
type words []string

func split(text string) words {
	var result words
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(text, "’", "'"))) {
		word = strings.Trim(word, "`*\"'“”()[]!?.,:;/")
		switch word {
		case "":
		case "don't", "dont":
			result = append(result, "do", "not")
		case "shouldn't", "mustn't":
			result = append(result, "should", "not")
		default:
			result = append(result, word)
		}
	}
	return result
}

func (w words) first() string {
	if len(w) == 0 {
		return ""
	}
	return w[0]
}

// after returns what follows the first of the phrases, separated by "|", that w
// starts with.
func (w words) after(phrases string) (rest words, ok bool) {
	for at := 0; len(w) > 0; {
		// Searching for the first word passes over most phrases at once.
		found := strings.Index(phrases[at:], w[0])
		if found < 0 {
			break
		}
		at += found
		phrase, _, more := strings.Cut(phrases[at:], "|")
		if at == 0 || phrases[at-1] == '|' {
			if rest, ok := w.afterPhrase(phrase); ok {
				return rest, true
			}
		}
		if !more {
			break
		}
		at += len(phrase) + len("|")
	}
	return w, false
}

func (w words) afterPhrase(phrase string) (rest words, ok bool) {
	for word := range strings.SplitSeq(phrase, " ") {
		if w.first() != word {
			return nil, false
		}
		w = w[1:]
	}
	return w, true
}

// skip drops any run of the phrases from the start.
func (w words) skip(phrases string) words {
	for more := true; more; {
		w, more = w.after(phrases)
	}
	return w
}

func (w words) starts(phrases string) bool {
	_, ok := w.after(phrases)
	return ok
}

func (w words) contains(phrases string) bool {
	for i := range w {
		if w[i:].starts(phrases) {
			return true
		}
	}
	return false
}

// TopicOf returns the topic of a whole text, for one that no rule has to find.
func TopicOf(text string) Topic {
	var stems []string
	for _, word := range split(text) {
		if !list(" a an the please ").has(word) {
			stems = append(stems, stem(word))
		}
	}
	return join(stems)
}

func join(stems []string) Topic {
	slices.Sort(stems)
	return Topic(strings.Join(slices.Compact(stems), " "))
}
