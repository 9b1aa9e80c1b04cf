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

// cut divides w around the earliest of the phrases.
func (w words) cut(phrases string) (before, after words, found bool) {
	for i := range w {
		if rest, ok := w[i:].after(phrases); ok {
			return w[:i], rest, true
		}
	}
	return w, nil, false
}

func (w words) starts(phrases string) bool {
	_, ok := w.after(phrases)
	return ok
}

func (w words) contains(phrases string) bool {
	_, _, found := w.cut(phrases)
	return found
}

// topic reduces a phrase to its core: "adding comments to every line" and
// "comments" are one topic. A lone verb keeps its complement, since "commit to
// main" is not "commit".
func (w words) topic() Topic {
	w, _, _ = w.cut("from now on|going forward|and|but")
	light := lightVerbs.hasVerb(w.first())
	if light {
		w = w[1:].skip("with|to|through|via")
	}
	if w.starts("it|that|this|them|these|those") {
		return ""
	}
	if isTool(w.first()) && !isVerb(w[0]) {
		return Topic(w[0])
	}
	var stems []string
	for i, word := range w {
		if prepositions.has(word) {
			if len(stems) > 1 || len(stems) == 1 && (light || !workVerbs.hasVerb(w[0])) {
				break
			}
			continue
		}
		// After "use", "any" alone is TypeScript's.
		if word == "any" && light {
			if next := w[i+1:].first(); next == "" || emptyWords.has(next) && !list(" new more existing ").has(next) || prepositions.has(next) && next != "of" {
				return "any"
			}
		}
		if !emptyWords.has(word) {
			stems = append(stems, stem(word))
		}
	}
	return join(stems)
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
