package handoff

import (
	"slices"
	"time"
)

const maxTasks = 8

// A Task is one piece of work.
type Task struct {
	ID   int  `json:"id"`
	Goal Note `json:"goal,omitzero"`
	// Set reports that the user set the goal, so no prompt replaces it.
	Set bool `json:"set,omitempty"`
	// Vague reports that the goal names no work, and stands in until one does.
	Vague   bool     `json:"vague,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	Files   []string `json:"files,omitempty"` // by their last edit
	Failure *Failure `json:"failure,omitempty"`
}

// Join puts a starting session on the task that it is about to be told of, so
// that "carry on" means that one whatever other sessions do meanwhile.
func (h *Handoff) Join(key, branch string) {
	session := h.Session(key)
	if !session.Engaged {
		session.Task = 0
	}
	if task := h.taskOf(key, branch); task != nil {
		session.Task = task.ID
	}
}

// taskOf returns a session's task, else the latest on the branch, else the
// latest. A goal that the user set comes before all. It is nil if there is none.
func (h *Handoff) taskOf(session, branch string) *Task {
	own := 0
	if i := h.sessionIndex(session); i >= 0 {
		own = h.Sessions[i].Task
	}
	for _, wanted := range []func(Task) bool{
		func(t Task) bool { return t.Set },
		func(t Task) bool { return t.ID == own },
		func(t Task) bool { return branch != "" && t.Branch == branch },
		func(Task) bool { return true },
	} {
		for i, task := range slices.Backward(h.Tasks) {
			if wanted(task) {
				return &h.Tasks[i]
			}
		}
	}
	return nil
}

// workOf is taskOf for a writer. It makes the task the latest, and begins one if
// there is none.
func (h *Handoff) workOf(session, branch string) *Task {
	found := h.taskOf(session, branch)
	if found == nil {
		return h.begin()
	}
	task := *found
	h.Tasks = append(slices.DeleteFunc(h.Tasks, func(t Task) bool { return t.ID == task.ID }), task)
	return &h.Tasks[len(h.Tasks)-1]
}

// begin adds a task. To make room it drops one that no session is on, if it can,
// so that a busy session does not push out the task of one that waits.
func (h *Handoff) begin() *Task {
	if len(h.Tasks) >= maxTasks {
		oldest := max(0, slices.IndexFunc(h.Tasks[:maxTasks/2], func(t Task) bool {
			return !slices.ContainsFunc(h.Sessions, func(s Session) bool { return s.Task == t.ID })
		}))
		h.Tasks = slices.Delete(h.Tasks, oldest, oldest+1)
	}
	h.LastTask++
	h.Tasks = append(h.Tasks, Task{ID: h.LastTask})
	return &h.Tasks[len(h.Tasks)-1]
}

// SetGoal sets a goal that stays. It names the latest task if it is in that
// task's words, and begins another if not.
func (h *Handoff) SetGoal(at time.Time, text string) error {
	text, err := whole("goal", text, maxSetGoalBytes)
	if err != nil {
		return err
	}
	task := h.workOf("", "")
	if task.Goal.Text != "" && !task.Vague && readRequest(text).novelty(task.Goal.Text) > 0.5 {
		task.Set = false
		task = h.begin()
	}
	task.Goal, task.Set, task.Vague = Note{At: at, Text: text}, true, false
	h.changedBy("")
	return nil
}
