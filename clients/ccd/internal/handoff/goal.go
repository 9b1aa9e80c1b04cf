package handoff

import "slices"

// What a prompt needs to begin a task. Sizes are in words that say something.
const (
	// A session's first request needs little, since people open a session for a task.
	openingWords = 2
	// A short question is an aside, but a long one is the work.
	questionWords = 7
	// Within a session most prompts steer, so a new task must be spelled out in
	// words that the work has not used.
	shiftWords, shiftNovelty = 6, 0.8
	// Less will do once the agent turns to other files for it.
	editedWords, editedNovelty = 4, 0.5
	// A long brief is a task even in the words of the last one.
	briefWords, briefNovelty = 60, 0.3
	// Words such as "continue" outweigh this many others.
	resumingWords = 6
)

// A verdict is what a prompt does to its session's task.
type verdict int

const (
	stays verdict = iota
	// movesIfEdited leaves it to the agent's first edit, which tells work from
	// an aside in any language.
	movesIfEdited
	// movesUnlessEdited is taken back if that edit is in the last task's files.
	movesUnlessEdited
	moves
)

// followPrompt puts a turn on a task: its session's, or one that it begins.
func (h *Handoff) followPrompt(turn *Turn, branch string) {
	task, session := h.workOf(turn.Session, branch), h.Session(turn.Session)
	if session.FirstPrompt == "" {
		session.FirstPrompt = shorten(turn.Prompt, maxOpeningBytes)
	}
	if task.Set {
		return
	}
	asked := readRequest(turn.Prompt)
	var outcome verdict
	if session.Engaged && !task.Vague {
		outcome = judgeLater(asked, h.saidOn(task, turn), len(task.Files) > 0)
	} else {
		outcome = judgeOpening(asked, task.Goal.Text)
	}
	turn.Undecided = outcome == movesIfEdited
	switch {
	case outcome == movesUnlessEdited:
		turn.Left = task.ID
		h.moveOn(turn)
	case outcome == moves:
		h.moveOn(turn)
	case task.Goal.Text == "":
		task.Goal, task.Vague = Note{At: turn.At, Text: turn.Prompt}, true
	case asked.resumes && outcome == stays:
		session.Engaged = true
	}
}

// judgeOpening judges a prompt of a session that has no work of its own yet.
func judgeOpening(asked request, goal string) verdict {
	switch {
	case asked.resumes && asked.size*asked.novelty(goal) < resumingWords:
		return stays
	case asked.question && asked.size < questionWords, asked.pasted && asked.size < editedWords:
		return movesIfEdited
	case asked.size >= openingWords && asked.words > openingWords:
		return moves
	case asked.size >= openingWords, asked.command:
		return movesIfEdited
	}
	return stays
}

// judgeLater judges a prompt in the middle of the work. One that takes up the
// words said so far is about the same thing.
func judgeLater(asked request, said []string, hasEdits bool) verdict {
	if asked.size < editedWords || asked.reacts || asked.pasted {
		return stays
	}
	switch novelty := asked.novelty(said...); {
	case asked.resumes && asked.size*novelty < resumingWords:
		return stays
	case !asked.question && asked.size >= briefWords && novelty >= briefNovelty:
		return moves
	case !asked.question && asked.size >= shiftWords && novelty >= shiftNovelty:
		return movesUnlessEdited
	case hasEdits && novelty >= editedNovelty:
		return movesIfEdited
	}
	return stays
}

// followEdit decides a turn that waited for it: work in other files is another task.
func (h *Handoff) followEdit(turn *Turn, paths []string) {
	inFilesOf := func(task Task) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(task.Files, path) })
	}
	task := *h.workOf(turn.Session, "")
	switch {
	case task.Set:
	case turn.Undecided && (task.Vague || !inFilesOf(task)):
		h.moveOn(turn)
	case slices.ContainsFunc(h.Tasks, func(t Task) bool { return t.ID == turn.Left && inFilesOf(t) }):
		h.merge(task, turn.Left)
	}
	turn.Undecided, turn.Left = false, 0
}

// moveOn makes a turn's prompt the goal of its session.
func (h *Handoff) moveOn(turn *Turn) {
	task := h.workOf(turn.Session, "")
	// A task with no real goal yet is named, not left, unless it is another session's.
	shared := slices.ContainsFunc(h.Turns, func(t Turn) bool { return t.Task == task.ID && t.Session != turn.Session })
	if task.Goal.Text != "" && task.Goal.Text != turn.Prompt && (!task.Vague || shared) {
		var failure *Failure
		if f := task.Failure; f != nil && f.Session == turn.Session && f.At.After(turn.At) {
			failure, task.Failure = f, nil
		}
		branch := task.Branch
		task = h.begin()
		task.Branch, task.Failure = branch, failure
	}
	task.Goal, task.Vague = Note{At: turn.At, Text: turn.Prompt}, false
	session := h.Session(turn.Session)
	session.Task, session.Engaged, turn.Task = task.ID, true, task.ID
}

// saidOn returns a task's goal and the texts of its last few turns before this one.
func (h *Handoff) saidOn(task *Task, turn *Turn) []string {
	const turns = 4
	said := []string{task.Goal.Text}
	for _, earlier := range slices.Backward(h.Turns) {
		if earlier.Task == task.ID && !earlier.is(*turn) && len(said) < 2*turns {
			said = append(said, earlier.Prompt, earlier.Reply)
		}
	}
	return said
}
