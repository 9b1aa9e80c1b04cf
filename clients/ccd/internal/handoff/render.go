package handoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	preamble = "CCD handoff: a record of earlier work in this worktree.\n" +
		"Carry on from it unless the user asks for something else.\n"
	trimmedNotice = "\n(Trimmed. `lifeloop-ccd handoff show` prints it all.)\n"

	maxChanges   = 30
	maxPathBytes = 200
	// firstFiles is how many files of a list come ahead of older turns.
	firstFiles = 8
)

const (
	rankGoal = iota
	rankLastNote
	rankLastTurn
	rankState
	rankOlder     // plus the age
	rankOtherTask = rankOlder + 2*maxTurns
)

// The floors of pieces. Together they leave room for a long plan in the smallest
// of the harnesses' budgets.
const (
	mainFloor  = 400
	minorFloor = 160
)

// A view is the handoff as one reader is to see it.
type view struct {
	*Handoff
	reader string
	task   Task
	// worker is the session whose turn at the task counts as the last.
	worker Session
}

// Render words the handoff for a session, within a budget as [contract.Facts]
// defines it. The text is empty if there is no handoff or no room for any of it.
func (h *Handoff) Render(session string, tree worktree.Status, budget int) (text string, trimmed bool) {
	if h.Empty() {
		return "", false
	}
	v := h.viewFor(session, tree.Branch)
	pieces := slices.Concat(
		v.goalPieces(), v.notePieces(true), v.failurePieces(), v.filePieces(), v.treePieces(tree), v.transcriptPieces(),
		v.summaryPieces(), v.turnPieces(true),
		v.otherGoalPieces(), v.notePieces(false), v.turnPieces(false),
	)
	if text := join(pieces); contract.RenderedSize(text) <= budget {
		return text, false
	}
	if text = join(fit(pieces, budget-contract.RenderedSize(preamble+trimmedNotice))); text == preamble {
		return "", true
	}
	return text + trimmedNotice, true
}

func (h *Handoff) viewFor(reader, branch string) view {
	v := view{Handoff: h, reader: reader}
	if task := h.taskOf(reader, branch); task != nil {
		v.task = *task
		v.task.Goal = h.goalFor(reader, *task)
	}
	for _, turn := range h.Turns {
		if turn.Task == v.task.ID && (v.worker.Key != reader || reader == "") {
			v.worker.Key = turn.Session
		}
	}
	if i := h.sessionIndex(cmp.Or(v.worker.Key, reader)); i >= 0 {
		v.worker = h.Sessions[i]
	}
	return v
}

func (v view) goalPieces() []piece {
	var pieces []piece
	if v.task.Goal.Text != "" {
		pieces = append(pieces, piece{heading: "Goal", text: dated(v.task.Goal), rank: rankGoal, floor: mainFloor})
	}
	// A goal from the middle of a session may lean on how that began.
	if first := v.worker.FirstPrompt; first != "" && first != shorten(v.task.Goal.Text, maxOpeningBytes) {
		pieces = append(pieces, piece{heading: "The latest session began with", text: "- " + indent(first), rank: rankState, floor: minorFloor})
	}
	return pieces
}

// notePieces returns the notes on the reader's task, or those on others.
func (v view) notePieces(own bool) []piece {
	notes := slices.DeleteFunc(slices.Clone(v.Notes), func(n Note) bool { return (n.Task == v.task.ID) != own })
	var pieces []piece
	for i, note := range notes {
		age := len(notes) - 1 - i
		p := piece{heading: "Notes, oldest first", text: dated(note), rank: rankOlder + 3*age} // a newer note tends to cover it
		switch {
		case !own:
			p.heading, p.rank = "Notes on other tasks, not on this goal", rankOtherTask+3*age
		case age == 0:
			p.rank, p.floor = rankLastNote, mainFloor
		}
		pieces = append(pieces, p)
	}
	return pieces
}

func (v view) failurePieces() []piece {
	failure := v.task.Failure
	if failure == nil {
		return nil
	}
	text := dated(Note{At: failure.At, Text: strings.TrimSpace("$ " + failure.Command + "\n" + failure.Output)})
	return []piece{{heading: "Last failing command, not seen to pass since", text: text, rank: rankOlder, floor: mainFloor}}
}

func (v view) filePieces() []piece {
	var lines []string
	for _, path := range slices.Backward(v.task.Files) {
		lines = append(lines, "- "+indent(path))
	}
	return listPieces("Files that the agent edited, newest first", lines)
}

func (v view) treePieces(tree worktree.Status) []piece {
	var lines []string
	if tree.Branch != "" {
		lines = append(lines, "- On branch "+pathLine(tree.Branch))
	}
	if branch := v.task.Branch; branch != "" && branch != tree.Branch {
		lines = append(lines, "- The last turn was on branch "+pathLine(branch))
	}
	for _, change := range tree.Changes[:min(len(tree.Changes), maxChanges)] {
		lines = append(lines, "- "+change.Kind+": "+pathLine(change.Path))
	}
	if more := len(tree.Changes) - maxChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more; see git status", more))
	}
	return listPieces("Worktree", lines)
}

// listPieces ranks a list so that a long one does not push out the turns.
func listPieces(heading string, lines []string) []piece {
	pieces := make([]piece, len(lines))
	for i, line := range lines {
		pieces[i] = piece{heading: heading, text: line, rank: rankOlder + i/firstFiles*2, atomic: true}
		if i < firstFiles {
			pieces[i].rank = rankState
		}
		if i < firstFiles/2 {
			pieces[i].floor = minorFloor
		}
	}
	return pieces
}

func (v view) transcriptPieces() []piece {
	if v.worker.Transcript == "" {
		return nil
	}
	return []piece{{heading: "Full transcript", text: "- " + indent(v.worker.Transcript), rank: rankState, floor: mainFloor, atomic: true}}
}

// summaryPieces gives no summary to the session that it is of, which has it.
func (v view) summaryPieces() []piece {
	for _, summary := range slices.Backward(v.Summaries) {
		p := piece{heading: "The harness's summary at the last compaction", text: dated(summary), rank: rankOlder + 1, floor: mainFloor}
		switch {
		case summary.Session == v.reader:
			return nil
		case summary.Task == v.task.ID:
			return []piece{p}
		case summary.Session == v.worker.Key:
			p.heading, p.rank, p.floor = "The harness's summary of earlier work, not of this goal", rankOtherTask+2, 0
			return []piece{p}
		}
	}
	return nil
}

func (v view) otherGoalPieces() []piece {
	const shown = 3
	var pieces []piece
	for _, task := range slices.Backward(v.Tasks) {
		// A goal whose turn is still kept is shown whole with that turn.
		if task.ID != v.task.ID && task.Goal.Text != "" && len(pieces) < shown {
			if slices.ContainsFunc(v.Turns, func(t Turn) bool { return t.Prompt == task.Goal.Text }) {
				task.Goal.Text = shorten(task.Goal.Text, maxOpeningBytes)
			}
			pieces = append(pieces, piece{heading: "Other tasks, earlier or in parallel, newest first", text: dated(task.Goal), rank: rankOtherTask})
		}
	}
	return pieces
}

// turnPieces returns the turns of the reader's task, or those of others. The
// reader's own turns rank ahead of a parallel session's.
func (v view) turnPieces(own bool) []piece {
	const flooredPrompts = 3
	byTurn := make([][]piece, len(v.Turns))
	age := 0
	for _, readers := range []bool{true, false} {
		for i, turn := range slices.Backward(v.Turns) {
			if (turn.Task == v.task.ID) != own || (turn.Session == v.reader) != readers {
				continue
			}
			prompt := piece{heading: "Recent turns, oldest first", turn: i + 1, lead: turn.lead(), rank: rankOlder + age}
			switch {
			case !own:
				prompt.heading, prompt.rank = "Turns on other tasks, oldest first", rankOtherTask+age
			case age == 0:
				prompt.rank, prompt.floor = rankLastTurn, mainFloor
			}
			reply := prompt
			if own && age > 0 && age < flooredPrompts {
				prompt.floor = minorFloor
			}
			if turn.Prompt == v.task.Goal.Text && len(turn.Prompt) > minorFloor {
				turn.Prompt = "(the goal above)"
			}
			prompt.text, reply.text = labelled("User", turn.Prompt), labelled("Agent", turn.Reply)
			if len(turn.Commands) > 0 {
				reply.text = labelled("Agent last ran", strings.Join(turn.Commands, "\n"))
			}
			byTurn[i] = slices.DeleteFunc([]piece{prompt, reply}, func(p piece) bool { return p.text == "" })
			age++
		}
	}
	return slices.Concat(byTurn...)
}

func (t Turn) lead() string {
	text := "- " + stamp(t.At) + ", in " + t.Harness
	switch {
	case t.Outcome == "" && t.Compacted:
		text += " (not finished when the context was compacted)"
	case t.Outcome != string(contract.OutcomeCompleted):
		text += " (" + cmp.Or(t.Outcome, "not finished") + ")"
	}
	return text + "\n"
}

func labelled(speaker, text string) string {
	if text == "" {
		return ""
	}
	return "  " + speaker + ": " + indent(text)
}

func dated(note Note) string { return "- " + stamp(note.At) + ": " + indent(note.Text) }

// stamp is absolute, so that an unchanged handoff is the same text and is not
// sent twice.
func stamp(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }

// indent keeps quoted text from passing for a heading or another speaker. An
// empty line needs none.
func indent(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n    "), "\n    \n", "\n\n")
}

func pathLine(path string) string { return Excerpt(clientkit.PrintableLine(path), maxPathBytes) }
