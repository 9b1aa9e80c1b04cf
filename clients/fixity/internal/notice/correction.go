package notice

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// Phrases that make an instruction outlast the task.
	reminders = "from now on|going forward|in future|in the future|in general|as a rule|remember that|remember to|remember|" +
		"i told you already|i already told you|i told you|i've told you|i keep telling you|as i said before|as i said|like i said|i said|" +
		"i've asked you before|i asked you|how many times|for the last time|once again|again|reminder"
	standing = reminders + "|always|never|ever|anymore|everywhere|anywhere|every time|our standard|the rule|convention"
	fillers  = reminders + "|please|pls|plz|nope|ugh|hey|ok|okay|oh|also|and|but|so|just use|actually|wait|note|important|btw|fyi|one thing|" +
		"one more thing|make sure you|make sure to|be sure to|do not forget to|i'd rather you|i want you to|i need you to|to"
	// Phrases that limit a sentence to the moment, or give it to someone else.
	hedges = "yet|for now|right now|this time|this once|temporarily|today|tonight|until|at the moment|maybe|perhaps|might|suppose|" +
		"what if|if we|if i|not sure|says|saying|he said|she said|they said|example|examples|used to|e.g|titled"
	questions  = "should|can|could|would|why|what|what's|how do|how does|how to|is|are|does|did|do you|do we|do i|do not you|which|when should|shall"
	conditions = "in|on|for|when|whenever|if|every time|each time|before|after|unless|except|only|instead of|rather than"
)

// Corrections returns the standing instructions in a user's prompt, in order.
func Corrections(prompt string) []Correction {
	var found []Correction
	for sentence := range prose(prompt) {
		if len(sentence) > 2*maxText {
			continue
		}
		if w := split(sentence); !strings.HasSuffix(sentence, "?") && !w.starts(questions) && !w.contains(hedges) && !isLocal(w) {
			found = append(found, inSentence(sentence, w, endsInBan(found))...)
		}
	}
	return found
}

// isLocal reports whether a sentence points at something in the task at hand.
func isLocal(w words) bool {
	_, rest, found := w.cut("in this|for this|on this|of this|to this|with this|on line|in that|for that")
	return found && len(rest) > 0 && !wideNouns.has(rest[0])
}

func endsInBan(found []Correction) bool {
	return len(found) > 0 && found[len(found)-1].Want == "" && !found[len(found)-1].Lifts
}

func inSentence(sentence string, all words, afterBan bool) []Correction {
	var found []Correction
	parts := clauses(sentence)
	lasting := all.contains(standing) || slices.ContainsFunc(all, wideNouns.has)
	insists := all.contains(reminders) && !all.contains("again") || all.starts("whenever you|every time you|each time you")
	for i, text := range parts {
		c := clause{words: split(text).skip(fillers), lasting: lasting, insists: insists, polite: all.contains("please|pls")}
		c.afterBan = afterBan || endsInBan(found)
		correction := c.read()
		if correction.Want == correction.Avoid && (!correction.Lifts || correction.Want == "") {
			if strings.HasSuffix(text, ":") && len(c.words.skip("no")) > 0 && !c.words.starts(conditions) {
				break // the rest is a message, or another speaker's
			}
			continue
		}
		if i > 0 && split(parts[i-1]).skip(fillers).starts(conditions) {
			if old, ok := split(parts[i-1]).after("instead of|rather than"); ok && correction.Avoid == "" && !old.topic().Within(correction.Want) {
				correction.Avoid = old.topic()
			}
			text = parts[i-1] + " " + text
		}
		if i+1 < len(parts) && split(parts[i+1]).skip("but").starts("unless|except|only|if|when") {
			text += " " + parts[i+1]
		}
		correction.Text = text
		if n := len(found); n > 0 && completes(found[n-1], correction) {
			last := &found[n-1]
			last.Text, last.Want, last.Avoid = last.Text+" "+text, last.Want+correction.Want, last.Avoid+correction.Avoid
		} else {
			found = append(found, correction)
		}
	}
	for i := range found {
		found[i].Text = strings.TrimPrefix(strings.TrimRight(found[i].Text, ".,;:! "), "and ")
	}
	return slices.DeleteFunc(found, func(c Correction) bool { return len(c.Text) > maxText })
}

// completes reports whether two clauses are the halves of one choice, as in
// "don't use axios, we use fetch".
func completes(a, b Correction) bool {
	want, avoid := a.Want+b.Want, a.Avoid+b.Avoid
	halves := a.Want == "" && b.Avoid == "" || a.Avoid == "" && b.Want == ""
	return halves && !a.Lifts && !b.Lifts && slices.Contains(want.Rivals(), avoid)
}

// Stated makes a correction of a text that is known to be one, though no rule
// matches it.
func Stated(text string) (Correction, error) {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxText {
		return Correction{}, fmt.Errorf("the correction has %d bytes, and the limit is %d", len(text), maxText)
	}
	return Correction{Text: text, Want: TopicOf(text)}, nil
}
