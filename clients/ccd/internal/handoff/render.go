package handoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	preamble = "CCD handoff: a record of earlier work in this worktree.\n" +
		"Carry on from it unless the user asks for something else.\n"
	trimmedNotice = "\n(Trimmed. `lifeloop-ccd handoff show` prints it all.)\n"

	maxFiles     = 30
	maxPathBytes = 200
	// minPieceBytes is the least of a piece that is worth showing.
	minPieceBytes = 80
)

// A piece is an entry under a heading. A lower rank is given room first.
type piece struct {
	heading string
	text    string
	rank    int
}

const (
	rankGoal = iota
	rankLastNote
	rankLastTurn
	rankWorktree
	rankFirstPrompt
	rankOlder // plus the age
)

// Render words the handoff for a session, within a budget as [contract.Facts]
// defines it. The text is empty if there is no handoff or no room for any of it.
func (h *Handoff) Render(session string, tree worktree.Status, budget int) (text string, trimmed bool) {
	if h.Empty() {
		return "", false
	}
	pieces := slices.Concat(h.goalPieces(session), h.notePieces(), h.treePieces(tree), h.turnPieces(session))
	if text := join(pieces); contract.RenderedSize(text) <= budget {
		return text, false
	}
	if text = join(fit(pieces, budget-contract.RenderedSize(preamble+trimmedNotice))); text == preamble {
		return "", true
	}
	return text + trimmedNotice, true
}

// fit keeps pieces by rank until the room is gone, and shortens the last.
func fit(pieces []piece, room int) []piece {
	byRank := make([]*piece, len(pieces))
	for i := range pieces {
		byRank[i] = &pieces[i]
	}
	slices.SortStableFunc(byRank, func(a, b *piece) int { return a.rank - b.rank })
	headed := map[string]bool{}
	for _, p := range byRank {
		if !headed[p.heading] {
			headed[p.heading] = true
			room -= contract.RenderedSize(headingLine(p.heading))
		}
		size := contract.RenderedSize(p.text + "\n")
		if size > room {
			p.text = shortenTo(p.text, room-contract.RenderedSize("\n"))
		}
		room -= size
	}
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.text == "" })
}

// shortenTo cuts text to a rendered size, or returns "" if too little is left.
func shortenTo(text string, size int) string {
	for limit := size; limit >= minPieceBytes; limit -= 1 + limit/16 {
		if short := shorten(text, limit); contract.RenderedSize(short) <= size {
			return short
		}
	}
	return ""
}

func join(pieces []piece) string {
	var text strings.Builder
	text.WriteString(preamble)
	for i, p := range pieces {
		if i == 0 || p.heading != pieces[i-1].heading {
			text.WriteString(headingLine(p.heading))
		}
		text.WriteString(p.text + "\n")
	}
	return text.String()
}

func headingLine(heading string) string { return "\n" + heading + ":\n" }

func (h *Handoff) goalPieces(session string) []piece {
	var pieces []piece
	if h.Goal.Text != "" {
		pieces = append(pieces, piece{"Goal", dated(h.Goal), rankGoal})
	}
	// The goal may be older than the task at hand, which is how the reader's own
	// session began, or else the last one.
	var first string
	for _, s := range h.Sessions {
		if s.Key == session && s.FirstPrompt != "" {
			first = s.FirstPrompt
			break
		}
		first = cmp.Or(s.FirstPrompt, first)
	}
	if first != "" && first != h.Goal.Text {
		pieces = append(pieces, piece{"The latest session began with", "- " + indent(first), rankFirstPrompt})
	}
	return pieces
}

func (h *Handoff) notePieces() []piece {
	var pieces []piece
	for i, note := range h.Notes {
		rank := rankLastNote
		if age := len(h.Notes) - 1 - i; age > 0 {
			rank = rankOlder + 3*age // a newer note tends to cover it
		}
		pieces = append(pieces, piece{"Notes, oldest first", dated(note), rank})
	}
	return pieces
}

func (h *Handoff) treePieces(tree worktree.Status) []piece {
	var lines []string
	if tree.Branch != "" {
		lines = append(lines, "- On branch "+pathLine(tree.Branch))
	}
	if h.Branch != "" && h.Branch != tree.Branch {
		lines = append(lines, "- The last turn was on branch "+pathLine(h.Branch))
	}
	for _, change := range tree.Changes[:min(len(tree.Changes), maxFiles)] {
		lines = append(lines, "- "+change.Kind+": "+pathLine(change.Path))
	}
	if more := len(tree.Changes) - maxFiles; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more; see git status", more))
	}
	pieces := make([]piece, len(lines))
	for i, line := range lines {
		// A long list of files must not push out the turns.
		pieces[i] = piece{"Worktree", line, rankWorktree + i/10*3}
	}
	return pieces
}

// turnPieces ranks the reader's own turns ahead of a parallel session's.
func (h *Handoff) turnPieces(session string) []piece {
	pieces := make([]piece, len(h.Turns))
	age := 0
	for _, own := range []bool{true, false} {
		for i, turn := range slices.Backward(h.Turns) {
			if (turn.Session == session) != own {
				continue
			}
			pieces[i] = piece{"Recent turns, oldest first", turn.render(), rankOlder + age}
			if age++; age == 1 {
				pieces[i].rank = rankLastTurn
			}
		}
	}
	return pieces
}

func (t Turn) render() string {
	text := "- " + stamp(t.At) + ", in " + t.Harness
	if t.Outcome != string(contract.OutcomeCompleted) {
		text += " (" + cmp.Or(t.Outcome, "not finished") + ")"
	}
	if t.Prompt != "" {
		text += "\n  User: " + indent(t.Prompt)
	}
	if t.Reply != "" {
		text += "\n  Agent: " + indent(t.Reply)
	}
	return text
}

func dated(note Note) string { return "- " + stamp(note.At) + ": " + indent(note.Text) }

// stamp is absolute, so that an unchanged handoff is the same text and is not
// sent twice.
func stamp(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }

// indent keeps quoted text from passing for a heading or another speaker.
func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n    ") }

func pathLine(path string) string { return indent(Excerpt(path, maxPathBytes)) }
