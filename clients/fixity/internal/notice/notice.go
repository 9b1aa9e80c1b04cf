// Package notice reads text: the lessons at the end of an agent's reply, the few
// corrections that patterns find rightly in a prompt, and whether two rules say
// the same.
package notice

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	// IDPrefix starts the id of a signal.
	IDPrefix  = "fx-"
	idDigits  = 10
	hexDigits = "0123456789abcdef"
	// maxText bounds a report, which is cut, and what a pattern finds.
	maxText = 240
	// maxRule bounds a rule. A longer one is refused, because a cut one may have
	// lost its condition.
	maxRule = 400
)

// A Topic is what a finding is about, with the wording taken out: its word
// stems, sorted and joined by spaces.
type Topic string

// A Correction says how to work. One that only chooses between tools has a Want,
// an Avoid or both.
type Correction struct {
	Text        string
	Want, Avoid Topic
	// Lifts marks one that only takes back its opposite, and sets no new rule:
	// "npm is fine now" wants npm in that sense.
	Lifts bool
}

// A Report is an error, a fix or a reference.
type Report struct {
	Text  string
	Topic Topic
}

// Rule makes a correction of a text that is known to be one. The result is one
// line, without secrets, and safe on a terminal.
func Rule(text string) (Correction, error) {
	text = strings.Map(dropHidden, clientkit.Redact(text))
	text = clientkit.Printable(strings.Join(strings.Fields(text), " "))
	switch {
	case len(text) > maxRule:
		return Correction{}, fmt.Errorf("the rule has %d bytes, and the limit is %d; shorten it, or make two of it", len(text), maxRule)
	case !strings.ContainsFunc(text, unicode.IsLetter):
		return Correction{}, fmt.Errorf("the rule %q has no words", text)
	}
	rule := Correction{Text: text}
	// A choice with a scope, such as "in Go", must not reverse one with another.
	if found := Corrections(text); len(found) == 1 && !found[0].Lifts {
		if c := found[0]; len(GistOf(text)) == len(GistOf(string(c.Want+" "+c.Avoid))) {
			rule.Want, rule.Avoid = c.Want, c.Avoid
		}
	}
	return rule, nil
}

// dropHidden removes the characters that a model reads and a person cannot see.
// Joiners stay, since some scripts are spelt with them.
func dropHidden(r rune) rune {
	if unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r) {
		return -1
	}
	return r
}

// cutID returns the text around the first signal's id, which is "" if it has none.
func cutID(text string) (before, id, after string) {
	for at := 0; ; {
		found := strings.Index(text[at:], IDPrefix)
		if found < 0 {
			return text, "", ""
		}
		start := at + found
		at = start + len(IDPrefix)
		if rest := strings.TrimLeft(text[at:], hexDigits); len(text[at:])-len(rest) == idDigits {
			return text[:start], text[start : at+idDigits], rest
		}
	}
}

// A list is a set of words with a space around each. As a constant, it costs
// nothing at start-up.
type list string

func (l list) has(word string) bool {
	return word != "" && strings.Contains(string(l), " "+word+" ")
}
