package turn

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
)

// Evidence is what a turn that the user began has seen.
type Evidence struct {
	// Frame is the turn's first.
	Frame string
	// Suspect means that the agent may have been asked for a lesson in words that
	// are not known here.
	Suspect bool

	prompt record
	others hashes
}

// Evidence returns what was seen in the turn of a frame, or nil if no user began it.
func (l Log) Evidence(frame string) (*Evidence, error) {
	records, err := l.read(".turn")
	if err != nil || len(records) == 0 || !records[0].User || !slices.ContainsFunc(records, func(r record) bool { return r.Frame == frame }) {
		return nil, err
	}
	bait, err := l.read(".bait")
	if err != nil {
		return nil, err
	}
	e := &Evidence{Frame: records[0].Frame, prompt: records[0]}
	for _, r := range append(records[1:], bait...) {
		e.others = append(e.others, r.Phrases...)
		e.Suspect = e.Suspect || r.Suspect
	}
	return e, nil
}

// read returns a file's records. A suspect one stands for each that is lost.
func (l Log) read(ext string) ([]record, error) {
	data, err := os.ReadFile(l.base + ext)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []record
	for line := range bytes.Lines(data) {
		var r record
		if json.Unmarshal(line, &r) != nil || r.Version != formatVersion {
			r = record{Suspect: true}
		}
		records = append(records, r)
	}
	if len(data) >= maxLog {
		records = append(records, record{Suspect: true})
	}
	return records, nil
}

// FromUser reports whether a lesson can be taken for the user's. One that is
// largely in the words of another text cannot, unless the prompt has all its
// terms too. In a suspect turn, the prompt must have half of them.
func (e *Evidence) FromUser(lesson string) bool {
	terms := termsOf(lesson).set()
	unsaid := len(terms.without(e.prompt.Terms))
	phrases := phrasesOf(lesson).set()
	if len(phrases) == 0 {
		phrases = phrasesOf("Lesson: " + lesson).set()
	}
	notTyped := phrases.without(e.prompt.Phrases)
	copied := len(notTyped) - len(notTyped.without(e.others))
	if e.Suspect {
		return unsaid == 0 || 2*unsaid <= len(terms) && copied == 0
	}
	return unsaid == 0 || 2*copied < len(phrases)
}
