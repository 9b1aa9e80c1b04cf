// Package notice finds corrections, errors and fixes in English text, by rules.
//
// It would rather miss a correction than invent one. So a rule matches only
// from the start of a clause, and what is quoted, asked, supposed or limited to
// the task at hand is passed over. Text comes in with its secrets removed.
package notice

import "strings"

// maxText bounds a finding's text. A longer correction is dropped, because a
// cut one may have lost its condition.
const maxText = 240

// A Topic is what a finding is about, with the wording taken out: its word
// stems, sorted and joined by spaces.
type Topic string

// Within reports whether every word of t is in other.
func (t Topic) Within(other Topic) bool {
	for word := range strings.FieldsSeq(string(t)) {
		if !list(" " + other + " ").has(word) {
			return false
		}
	}
	return t != ""
}

// A Correction says how to work. It has a Want, an Avoid or both.
type Correction struct {
	Text        string // the user's own words
	Want, Avoid Topic
	// Lifts marks one that only takes back its opposite, and sets no new rule:
	// "npm is fine now" wants npm in that sense.
	Lifts bool
}

// A Report is an error or a fix.
type Report struct {
	Text  string
	Topic Topic
}

// A list is a set of words with a space around each. As a constant, it costs
// nothing at start-up.
type list string

func (l list) has(word string) bool {
	return word != "" && strings.Contains(string(l), " "+word+" ")
}
