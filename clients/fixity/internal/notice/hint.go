package notice

import (
	"iter"
	"slices"
	"strings"
)

const (
	// cues mark a sentence that may state a rule, or complain that one was broken.
	cues = "always|never|from now on|going forward|in future|in the future|every time|each time|whenever you|remember to|do not forget|" +
		"instead of|rather than|i prefer|we prefer|we use|i told you|you keep|you forgot|why did you|why are you|why do you|" +
		"siempre|nunca|no uses|en vez de|en lugar de|sempre|não use|ao invés de|em vez de|toujours|jamais|immer|niemals|statt|всегда|никогда|вместо"
	openingCues  = "do not|stop|avoid|use|only use|prefer|keep|make sure to|without|sin|sem|не"
	unspacedCues = "不要|总是|始终|每次|以后|禁止|务必|请用|常に|必ず|しないで|今後|항상|절대|앞으로|하지 마"
	// chatter is what a user says to move a task along.
	chatter list = " ye yes yeah yep ok oka okay go ahead continu proc proce fix done thank good great look pleas let tr try work still error next doe can what now commit chang push "
)

// A Hint is how much a sentence's wording and place suggest a rule.
type Hint int

// The hints, weakest first.
const (
	// Plain is a typed sentence, which matters only if it recurs.
	Plain Hint = iota
	// Pasted is worded as a rule, in a plan or a template, where recurring means nothing.
	Pasted
	// Worded is typed, and worded as a rule or a complaint.
	Worded
)

// Instructions yields the parts of a prompt that may be instructions. It favours
// recall, so what it yields is for the user to judge.
func Instructions(prompt string) iter.Seq2[string, Hint] {
	return func(yield func(string, Hint) bool) {
		for line := range prose(prompt) {
			for sentence := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("。！？；", r) }) {
				if len(sentence) > maxText || strings.HasSuffix(sentence, ":") {
					continue
				}
				parts, hint := hintIn(sentence, len(prompt) <= maxTyped)
				for _, part := range parts {
					if saysSomething(part) && !yield(strings.Trim(part, ".,; "), hint) {
						return
					}
				}
			}
		}
	}
}

func hintIn(sentence string, typed bool) (parts []string, hint Hint) {
	w := split(sentence)
	switch {
	case !typed && w.skip("you|must|should").starts("always|never|from now on"):
		return []string{sentence}, Pasted
	case !typed:
		return nil, Plain
	case w.contains(cues) || w.skip("please|also|and|but|ok|no|just").starts(openingCues) || w.starts("no") && len(w) <= 4 || containsAny(sentence, unspacedCues):
		return []string{sentence}, Worded
	case strings.HasSuffix(sentence, "?"):
		return nil, Plain
	}
	// A standing wish often rides on a request that differs each time.
	return strings.Split(strings.NewReplacer("，", ", ", " and ", ", ").Replace(sentence), ", "), Plain
}

func saysSomething(sentence string) bool {
	tokens := slices.Collect(Tokens(sentence))
	return len(tokens) > 1 && slices.ContainsFunc(tokens, func(token string) bool {
		term := Term(token)
		return term != "" && !isNumber(term) && !chatter.has(term)
	})
}
