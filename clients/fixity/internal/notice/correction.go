package notice

import (
	"slices"
	"strings"
)

const (
	// maxTyped bounds a prompt that patterns read. A longer one is mostly a pasted plan.
	maxTyped = 1000
	fillers  = "no|nope|please|pls|ugh|hey|ok|okay|oh|also|and|but|so|just|actually|wait|note|btw|again|remember|from now on|going forward|" +
		"i told you|i said|to|always|only|let's|we|you should|you must"
	// hedges limit a sentence to the moment, or give it to someone else.
	hedges = "yet|for now|right now|this time|this once|temporarily|today|until|maybe|perhaps|might|if|says|said to|example|e.g"
	// closers may follow a choice without narrowing it.
	closers = "please|pls|here|now|again|anymore|instead|ever|always|from now on|going forward|after all|in this repo|in this project|for this project|for everything"
)

// Corrections returns the choices of a tool that a prompt makes, in order, such
// as "use pnpm, not npm" and "stop using npm". Patterns are right about little
// else in real prompts, so other rules are left to the agent's lessons.
func Corrections(prompt string) []Correction {
	if len(prompt) > maxTyped {
		return nil
	}
	var found []Correction
	for sentence := range prose(prompt) {
		if len(sentence) > maxText || strings.HasSuffix(sentence, "?") {
			continue
		}
		w := split(sentence)
		c := readChoice(w.skip(fillers))
		if c == (Correction{}) || w.contains(hedges) {
			continue
		}
		c.Text = strings.TrimRight(sentence, ".,;:! ")
		if first, rest, ok := strings.Cut(c.Text, ", "); ok && len(split(first).skip(fillers)) == 0 {
			c.Text = rest
		}
		found = append(found, c)
	}
	return found
}

// readChoice returns the correction that is the whole of a sentence, without its text.
func readChoice(w words) Correction {
	if rest, ok := w.after("forget what i said about|ignore what i said about"); ok && len(rest) == 1 {
		return Correction{Want: rest.topic(), Avoid: rest.topic(), Lifts: true}
	}
	if rest, ok := w.after("never use|do not use|do not ever use|stop using|quit using"); ok && isTool(rest.first()) {
		return readBan(rest)
	}
	w, uses := w.after("use|prefer|i prefer|this project uses|this repo uses|switch to|switch back to|switched to|moved to|moved back to")
	if len(w) == 0 {
		return Correction{}
	}
	if other, ok := w[1:].skip("and").after("not|never|instead of|rather than|over|do not use|never use"); ok && other.isLast() {
		if uses && w[:1].isName() && other.isName() && w[0] != other[0] || slices.Contains(w.topic().Rivals(), other.topic()) {
			return Correction{Want: w.topic(), Avoid: other.topic()}
		}
	}
	// A bare "use npm" is too little to set a rule, and enough to end the opposite one.
	if rest, fine := w[1:].after("is fine|is ok|is okay|is allowed"); (uses || fine) && isTool(w[0]) && len(rest.skip(closers)) == 0 {
		return Correction{Want: w.topic(), Lifts: true}
	}
	return Correction{}
}

// readBan reads what follows "don't use": a tool, and perhaps its replacement.
func readBan(w words) Correction {
	if w.isLast() {
		return Correction{Avoid: w.topic()}
	}
	if other, ok := w[1:].skip(closers).skip(fillers).after("use"); ok && other.isLast() && isTool(other[0]) && other[0] != w[0] {
		return Correction{Want: other.topic(), Avoid: w.topic()}
	}
	return Correction{}
}

// isLast reports whether w is one word that ends its sentence.
func (w words) isLast() bool { return len(w) > 0 && len(w[1:].skip(closers)) == 0 }

// isName reports whether the first word can name a tool or a library.
func (w words) isName() bool {
	return Term(w[0]) != "" && !w.starts("these|those|them|mine|yours|both") && !isNumber(w[0])
}

// topic returns the topic of the first word.
func (w words) topic() Topic { return Topic(stem(w.first())) }
