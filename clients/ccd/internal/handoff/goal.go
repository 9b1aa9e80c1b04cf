package handoff

import "slices"

// What a prompt needs to become the goal. Sizes are in words that say something.
const (
	// A session's first request needs little, since people open a session for a task.
	openingWords = 2
	// A short question is an aside, but a long one is the work.
	questionWords = 7
	// Output that was pasted needs this much of the user's own beside it.
	pastedWords = 4
	// Within a session, a shorter prompt only steers.
	requestWords = 6
	// Words such as "continue" outweigh this many others.
	resumingWords = 6
	// In a brief this long they are part of the instructions.
	briefWords = 60
)

// A verdict is what a session's opening prompt does to its task.
type verdict int

const (
	stays verdict = iota
	// movesIfEdited leaves it to the agent's first edit, which tells work from
	// an aside in any language.
	movesIfEdited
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
	if session.Engaged && !task.Vague {
		// Nothing tells a new task from the next step of this one, so only the
		// goal moves, and the notes and files stay in view.
		if asked.statesWork() && !asked.carriesOn(task.Goal.Text) {
			task.Goal = Note{At: turn.At, Text: turn.Prompt, Session: turn.Session}
		}
		return
	}
	outcome := judgeOpening(asked, task.Goal.Text)
	turn.Undecided = outcome == movesIfEdited
	switch {
	case outcome == moves:
		h.moveOn(turn)
		return
	case task.Goal.Text == "":
		task.Goal, task.Vague = Note{At: turn.At, Text: turn.Prompt}, true
	case asked.resumes && outcome == stays:
		session.Engaged = true
	}
	session.FirstPrompt = shorten(task.Goal.Text, maxOpeningBytes)
}

// judgeOpening judges a prompt of a session that has no work of its own yet.
func judgeOpening(asked request, goal string) verdict {
	switch {
	case asked.carriesOn(goal):
		return stays
	case asked.question && asked.size < questionWords, asked.pasted && asked.size < pastedWords:
		return movesIfEdited
	case asked.size >= openingWords && asked.words > openingWords:
		return moves
	case asked.size >= openingWords, asked.command:
		return movesIfEdited
	}
	return stays
}

// statesWork reports whether a prompt in the middle of a session can stand as its goal.
func (r request) statesWork() bool {
	return r.size >= requestWords && !r.reacts && !r.pasted
}

// carriesOn reports whether a prompt asks for the goal to go on, and little more.
func (r request) carriesOn(goal string) bool {
	return r.resumes && r.size < briefWords && r.size*r.novelty(goal) < resumingWords
}

// followEdit decides a turn that waited for it: work in other files is another task.
func (h *Handoff) followEdit(turn *Turn, paths []string) {
	task := h.workOf(turn.Session, "")
	known := slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(task.Files, path) })
	if turn.Undecided && !task.Set && (task.Vague || !known) {
		h.moveOn(turn)
	}
	turn.Undecided = false
}

// moveOn gives a session a task of its own, with a turn's prompt as the goal.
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
	session.FirstPrompt = shorten(turn.Prompt, maxOpeningBytes)
}

// goalFor returns a task's goal for one session. If another session on the task
// has moved it, this one keeps what it was last asked.
func (h *Handoff) goalFor(key string, task Task) Note {
	i := h.sessionIndex(key)
	if i < 0 || !h.Sessions[i].Engaged || task.Goal.Session == "" || task.Goal.Session == key {
		return task.Goal
	}
	for _, turn := range slices.Backward(h.Turns) {
		if turn.Task != task.ID || turn.Prompt == "" {
			continue
		}
		began := shorten(turn.Prompt, maxOpeningBytes) == h.Sessions[i].FirstPrompt
		if began || turn.Session == key && readRequest(turn.Prompt).statesWork() {
			return Note{At: turn.At, Text: turn.Prompt}
		}
	}
	return task.Goal
}
