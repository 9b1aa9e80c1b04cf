package notice

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// lastingCues say that a wish outlasts its task.
	lastingCues = "from now on|going forward|every time you|each time you|whenever you|remember to|do not forget|you always|you never|should always|must always|must never|" +
		"i prefer|we prefer|we use|we always|we never|i told you|you keep|you forgot|source of truth|siempre|nunca|no uses|sempre|não use|toujours|jamais|niemals|всегда|никогда"
	unspacedLastingCues = "总是|始终|以后|禁止|务必|常に|必ず|今後|항상|절대|앞으로"
	// The other cues word a rule and a one-off step alike, so the subject must tell them apart.
	cues        = "instead of|rather than|why did you|why are you|why do you"
	openingCues = "do not|no|stop|avoid|use|only use|prefer|keep|make only|make sure to|without|when you"
	// A ban is often a rule, unless it points at something in sight or fences in a task.
	bans   = "do not|avoid|stay away from"
	oneOff = "the|this|that|these|those|it|them|current|existing|here|now|worry|change|create|touch|modify"
	// habits are subjects that belong to a way of working, and not to one feature.
	habits = "commit|commits|branch|push|pr|test|tests|lint|linter|changelog|comments|emoji|emojis|answers|replies|responses|ask|" +
		"hardcode|hardcoded|env|migrations|dependencies|types|library|libraries|docs|documentation|practices|simple|minimum|agents.md|claude.md"
	// No subjects are known in these languages, so their cues count alone.
	foreignCues        = "en vez de|en lugar de|ao invés de|em vez de|immer|statt|вместо"
	foreignOpeningCues = "sin|sem|не"
	unspacedCues       = "不要|每次|请用|しないで|하지 마"
	// passing words tie a sentence to its moment, or only suppose.
	passing = "right now|for now|this time|yet|anything else|if we use"
	// maxWorded bounds a rule's words. A longer sentence is an explanation.
	maxWorded = 25
	// chatter is what a user says to move a task along.
	chatter list = " ye yes yeah yep ok oka okay go ahead continu proc proce fix done thank good great look pleas let tr try work still error next doe can what now commit chang push "
)

// A Hint is how much a sentence's wording and place suggest a rule.
type Hint int

// The hints, weakest first.
const (
	// Plain is a typed sentence, which matters only if it recurs often.
	Plain Hint = iota
	// Pasted is worded as a rule, in a plan or a template, where recurring means nothing.
	Pasted
	// Possible has a rule's wording or a rule's subject, and matters if it recurs.
	Possible
	// General forbids a whole kind of thing.
	General
	// Worded has a rule's wording and its subject.
	Worded
	// Lasting says that it holds for later tasks, or chooses a tool.
	Lasting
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
				for part, hint := range hintsIn(sentence, len(prompt) <= maxTyped) {
					if saysSomething(part) && !yield(strings.Trim(part, ".,; "), hint) {
						return
					}
				}
			}
		}
	}
}

// hintsIn yields a sentence, or else each of its clauses, with its hint.
func hintsIn(sentence string, typed bool) iter.Seq2[string, Hint] {
	return func(yield func(string, Hint) bool) {
		w := split(sentence)
		opening := w.skip("please|also|and|but|ok|just|you|must|should|try to")
		commands := opening.starts("always|never|from now on")
		worded := w.contains(cues) || opening.starts(openingCues)
		switch {
		case !typed:
			if commands {
				yield(sentence, Pasted)
			}
		case w.contains(passing), len(w) > maxWorded && (worded || w.contains(lastingCues)) && !commands:
		case strings.HasSuffix(sentence, "?") && !opening.starts("why"):
		case commands || w.contains(lastingCues) || containsAny(sentence, unspacedLastingCues) || Corrections(sentence) != nil:
			yield(sentence, Lasting)
		case worded && w.contains(habits) || w.contains(foreignCues) || opening.starts(foreignOpeningCues):
			yield(sentence, Worded)
		case containsAny(sentence, unspacedCues):
			yield(fromCue(sentence), Worded)
		case opening.starts(bans) && !w.contains(oneOff):
			yield(sentence, General)
		case worded:
			yield(sentence, Possible)
		case !strings.HasSuffix(sentence, "?"):
			// A standing wish often rides on a request that differs each time.
			for clause := range strings.SplitSeq(strings.NewReplacer("，", ", ", " and ", ", ").Replace(sentence), ", ") {
				hint := Plain
				if split(clause).contains(habits) {
					hint = Possible
				}
				if !yield(clause, hint) {
					return
				}
			}
		}
	}
}

// fromCue leaves out the clauses before a cue's own, which in these languages run on for a whole request.
func fromCue(sentence string) string {
	for clause := range strings.SplitAfterSeq(sentence, "，") {
		if containsAny(clause, unspacedCues) {
			break
		}
		sentence = sentence[len(clause):]
	}
	return sentence
}

func saysSomething(sentence string) bool {
	tokens := slices.Collect(Tokens(sentence))
	return len(tokens) > 1 && utf8.RuneCountInString(sentence) > 3 && !strings.HasPrefix(sentence, "@") && slices.ContainsFunc(tokens, func(token string) bool {
		term := Term(token)
		return term != "" && !isNumber(term) && !chatter.has(term)
	})
}
