package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/retry"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// maxCompared bounds the sentences that others are compared with, which keeps a long history quick.
const maxCompared = 2000

// Findings are the sentences and fixes of a project's history.
type Findings struct {
	// Sessions counts the logs that were the project's.
	Sessions int

	byID map[string]*finding
	// taken holds each step that was counted, since a resumed session's log repeats its past.
	taken map[string]bool
}

type finding struct {
	memory.Signal
	hint notice.Hint
	gist notice.Gist
}

type session struct {
	harness, id string
	pending     retry.Pending
}

func newFindings() *Findings {
	return &Findings{byID: map[string]*finding{}, taken: map[string]bool{}}
}

// take counts a record's steps. A session counts once for each finding.
func (f *Findings) take(s *session, r record) {
	seen := memory.Occurrence{At: max(0, r.at.Unix()), Harness: s.harness, Session: notice.Shorten(s.id), Source: "history", Turn: memory.Digest(s.harness, s.id)}
	isNew := func(text string) bool {
		key := memory.Digest(r.at.String(), text)
		repeated := f.taken[key] && !r.at.IsZero()
		f.taken[key] = true
		return !repeated
	}
	for _, step := range r.steps {
		switch {
		case step.prompt != "":
			if isNew(step.prompt) {
				f.takePrompt(step.prompt, seen)
			}
		case step.command != "":
			if fix := s.pending.Ran(step.command, step.failed); fix != nil && isNew(step.command) {
				signal := memory.FromRetry(*fix)
				f.note(finding{Signal: signal, hint: notice.Worded}, seen)
			}
		default:
			s.pending = nil
		}
	}
}

func (f *Findings) takePrompt(prompt string, seen memory.Occurrence) {
	// The rest of a longer one was pasted. Half a word may be half a secret.
	if len(prompt) > contract.MaxTextBytes {
		prompt = prompt[:max(0, strings.LastIndexAny(prompt[:contract.MaxTextBytes], " \n"))]
	}
	for sentence, hint := range notice.Instructions(clientkit.Redact(prompt)) {
		rule, err := notice.Rule(sentence)
		if err != nil {
			continue
		}
		gist := notice.GistOf(rule.Text)
		signal := memory.Signal{ID: memory.RuleID(rule), Kind: memory.Correction, Text: rule.Text, Want: rule.Want, Avoid: rule.Avoid}
		f.note(finding{signal, hint, gist}, seen)
	}
}

func (f *Findings) note(found finding, seen memory.Occurrence) {
	if f.byID[found.ID] == nil {
		f.byID[found.ID] = &found
	}
	seen.Text = found.Text
	f.byID[found.ID].hint = max(f.byID[found.ID].hint, found.hint)
	f.byID[found.ID].Note(seen)
}

// Candidates returns what is worded like a rule, what was asked for in several
// sessions, and each fix. The likeliest come first.
func (f *Findings) Candidates() []memory.Signal {
	var merged []finding
	for _, next := range slices.SortedFunc(maps.Values(f.byID), byPromise) {
		at := slices.IndexFunc(merged[:min(len(merged), maxCompared)], func(earlier finding) bool {
			alike, agree := earlier.gist.Compare(next.gist)
			return alike && agree
		})
		if at < 0 {
			merged = append(merged, *next)
			continue
		}
		for _, seen := range next.Recent {
			merged[at].Note(seen)
		}
	}
	slices.SortFunc(merged, func(a, b finding) int { return byPromise(&a, &b) })
	var candidates []memory.Signal
	for _, found := range merged {
		if found.promise() >= memory.Threshold {
			candidates = append(candidates, found.Signal)
		}
	}
	return candidates
}

// promise is how likely the user is to want a finding.
func (f *finding) promise() int {
	switch f.hint {
	case notice.Lasting:
		return 8 * f.Count
	case notice.Worded:
		return 4 * f.Count
	case notice.General:
		return 3 * f.Count
	case notice.Possible:
		return 2*f.Count - 1
	case notice.Pasted:
		return memory.Threshold
	default:
		return f.Count - 1
	}
}

func byPromise(a, b *finding) int {
	return cmp.Or(cmp.Compare(b.promise(), a.promise()), cmp.Compare(b.hint, a.hint), cmp.Compare(b.Last, a.Last), strings.Compare(a.ID, b.ID))
}
