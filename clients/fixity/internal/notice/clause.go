package notice

import (
	"slices"
	"strings"
)

// A clause is the unit that rules match, with what its sentence adds.
type clause struct {
	words    words
	lasting  bool // the sentence reaches past the task: "everywhere", "in this repo"
	insists  bool // it is a reminder: "from now on", "I told you"
	polite   bool // it says please, so it asks and does not describe
	afterBan bool // it follows a ban, so it may name the replacement
}

// read returns the clause's correction, without its text, or the zero value.
func (c clause) read() Correction {
	for _, rule := range []func() Correction{c.lift, c.ban, c.choice, c.demand, c.turn} {
		if correction := rule(); correction != (Correction{}) {
			return correction
		}
	}
	return Correction{}
}

// lift reads "npm is fine now" and "you no longer need to run the linter".
func (c clause) lift() Correction {
	w := c.words
	if rest, ok := w.after("forget what i said about|ignore what i said about|forget the rule about|drop the rule about|i changed my mind about|i've changed my mind about"); ok {
		return Correction{Want: rest.topic(), Avoid: rest.topic(), Lifts: true}
	}
	if rest, ok := w.after("you no longer need to|you no longer have to|we no longer need to"); ok {
		return Correction{Avoid: rest.topic(), Lifts: true}
	}
	if rest, ok := w.after("no need to|you do not need to|you do not have to"); ok && (c.insists || w.contains("anymore|any more")) {
		return Correction{Avoid: rest.topic(), Lifts: true}
	}
	if rest, ok := w.after("you can|you may|you're allowed to|you are allowed to|feel free to|it's ok to|it's okay to|it's fine to|it is ok to|it is fine to"); ok && w.contains("now|again|going forward|after all") {
		if rest = rest.skip("now"); len(rest.skip("start|begin|go|now")) > 0 {
			rest, _, _ = rest.cut("after all")
			return Correction{Want: rest.topic(), Lifts: true}
		}
	}
	if subject, rest, ok := w.cut("is|are"); ok && len(subject) <= 3 {
		known := slices.ContainsFunc(subject, isTool) || slices.ContainsFunc(subject, styleNouns.has)
		if rest = rest.skip("now|actually"); rest.starts("allowed|permitted") && w.contains("now|again") || known && rest.starts("fine|ok|okay|allowed") {
			return Correction{Want: subject.topic(), Lifts: true}
		}
	}
	return Correction{}
}

// turn reads a bare "use npm" or "we moved to npm". That is too little to set a
// rule, and enough to end the opposite one.
func (c clause) turn() Correction {
	rest, ok := c.words.skip("let's|lets|we|we're|we've|i'm|have|are").after("use|go|going|went|switch|switching|switched|move|moving|moved|migrated|back")
	if rest = rest.skip("back|over|to|on|with|using"); ok && isTool(rest.first()) && len(rest[1:].skip("now|again|please|after all|then")) == 0 {
		return Correction{Want: Topic(rest[0]), Lifts: true}
	}
	return Correction{}
}

// ban reads "never commit to main", "stop using npm" and "no emojis".
func (c clause) ban() Correction {
	w := c.words
	if subject, _, ok := w.cut("is banned|are banned|is forbidden|are forbidden|is not allowed|are not allowed|is off limits|are off limits"); ok && len(subject) <= 3 && (c.lasting || w.contains("here")) {
		return Correction{Avoid: subject.topic()}
	}
	if rest, ok := w.after("i do not want|we do not want"); ok && c.lasting {
		return Correction{Avoid: rest.skip("you|to").topic()}
	}
	if rest, ok := w.after("stop|quit|we stopped"); ok && strings.HasSuffix(rest.first(), "ing") && !idleVerbs.hasVerb(rest[0]) {
		return Correction{Avoid: rest.topic()}
	}
	if rest, ok := w.after("avoid"); ok && !rest.starts("the|a|an") {
		return Correction{Avoid: rest.topic()}
	}
	if rest, ok := w.after("no more|no"); ok && !isVerb(rest.first()) && !rest.starts("we|i|you") {
		thing, _, _ := rest.cut("in|please|pls|anywhere|ever")
		if len(thing) <= 3 && (c.insists || c.polite || styleNouns.has(thing.first()) || isTool(thing.first())) && !rest.contains("found|installed|available|left|yet") {
			return Correction{Avoid: thing.topic()}
		}
	}
	rest, declared := c.predicate()
	if rest, ok := rest.after("never|do not|not to|no longer"); ok {
		if rest = rest.skip("ever"); isAction(rest, declared) {
			if old, replacement, ok := rest.cut("instead of|rather than"); ok {
				return Correction{Avoid: old.topic(), Want: replacement.topic()}
			}
			return Correction{Avoid: rest.topic()}
		}
	}
	return Correction{}
}

// predicate drops a subject that a rule can have: you, we, or code in general.
// It reports whether the clause only declares, as "we never ..." does.
func (c clause) predicate() (rest words, declared bool) {
	w := c.words
	subject, rest, modal := w.cut("should|must|have to|has to|need to")
	general := len(subject) > 0 && len(subject) <= 3 && codeNouns.has(subject[len(subject)-1]) && !subject.starts("the|this|that|these|those|my|a")
	if modal && (general && c.lasting || len(subject) == 1 && subject.starts("you|we")) {
		if banned, ok := rest.after("not"); ok {
			return append(words{"never"}, banned...), false
		}
		return rest, false
	}
	return w.after("we")
}

// isAction reports whether the words start with a verb that can set a rule.
func isAction(w words, declared bool) bool {
	verb := w.first()
	if declared {
		return isVerb(verb) && !w.starts("have|need|want|do")
	}
	inflected := strings.HasSuffix(verb, "ed") && !strings.HasSuffix(verb, "eed") || strings.HasSuffix(verb, "s") && !strings.HasSuffix(verb, "ss")
	vague := w.starts("have|need|want") || w[min(1, len(w)):].starts("it|that|this|these|those|them|anything")
	return verb != "" && !inflected && !vague && !idleVerbs.has(verb) && !prepositions.has(verb) && (verb == "be" || !emptyWords.has(verb))
}

// choice reads "use pnpm, not npm", "tabs over spaces" and "we use uv".
func (c clause) choice() Correction {
	w, declared := c.predicate()
	w = w.skip("always|only|now")
	if rest, ok := w.after("switched from|moved from|migrated from"); ok && declared {
		if from, to, ok := rest.cut("to"); ok && (c.lasting || isTool(to.first())) {
			return Correction{Want: to.topic(), Avoid: from.topic()}
		}
	}
	if subject, rest, ok := w.cut("uses|use|is on|runs on"); ok && subject.starts("this|our|the") && (subject.starts("our") || wideNouns.has(subject[len(subject)-1])) {
		w, declared = append(words{"use"}, rest...), true
	}
	w, _ = w.after("i")
	prefers := w.starts("prefer|favor|favour")
	uses := prefers || w.starts("use|stick with|stick to|go through")
	separators := "not|instead of|rather than|never|over"
	if prefers {
		separators += "|to"
	}
	wanted, unwanted, contrasts := w.cut(separators)
	if !contrasts {
		named := uses && len(w) > 1 && isTool(string(w.topic()))
		if named && (declared || prefers || c.lasting || c.afterBan) || uses && c.lasting && (declared || c.words.starts("only")) {
			return Correction{Want: w.topic()}
		}
		if rest, ok := w.after("it's|we're on|we're using|we are using"); ok && isTool(rest.first()) && (c.lasting || w.contains("now|here")) {
			return Correction{Want: Topic(rest[0])}
		}
		if named && w.contains("instead") {
			return Correction{Want: w.topic()}
		}
		return Correction{}
	}
	if len(wanted) == 0 || wanted.contains("should|that") {
		return Correction{}
	}
	if want, avoid := rivalsIn(wanted, unwanted); want != "" && (uses || len(wanted) == 1 || isVerb(wanted[0]) || wanted.starts("it's|this is|my|we're")) {
		return Correction{Want: want, Avoid: avoid}
	}
	if _, tool, ok := wanted.cut("with|using"); ok && isVerb(wanted[0]) && isTool(tool.first()) && isTool(unwanted.first()) {
		return Correction{Want: Topic(tool[0]), Avoid: Topic(unwanted[0])}
	}
	instructs := uses || wanted.starts("write") || isVerb(wanted[0]) && (declared || c.lasting)
	specific := wanted[1:].starts("a|an") || isNumber(wanted[len(wanted)-1]) || isNumber(unwanted.first()) || !declared && w.contains("here")
	if !instructs || specific && !c.lasting || wanted.topic() == "" || unwanted.topic() == "" {
		return Correction{}
	}
	return Correction{Want: wanted.topic(), Avoid: unwanted.topic()}
}

func rivalsIn(wanted, unwanted words) (want, avoid Topic) {
	for _, word := range wanted {
		for _, other := range unwanted {
			if isTool(word) && slices.Contains(Topic(word).Rivals(), Topic(other)) {
				return Topic(word), Topic(other)
			}
		}
	}
	return "", ""
}

func isNumber(word string) bool { return word != "" && '0' <= word[0] && word[0] <= '9' }

// demand reads "always run the tests" and "from now on, sign commits".
func (c clause) demand() Correction {
	w, declared := c.predicate()
	if rest, ok := w.after("always"); ok {
		if rest.starts("have") && !declared {
			return Correction{Want: rest.topic()}
		}
		if isAction(rest, declared) {
			return Correction{Want: rest.topic()}
		}
	}
	if c.insists && isVerb(w.first()) && isAction(w, declared) && !w.starts("do|go") {
		return Correction{Want: w.topic()}
	}
	return Correction{}
}
