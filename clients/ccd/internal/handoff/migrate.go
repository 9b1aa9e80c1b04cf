package handoff

import (
	"slices"
	"strings"
)

// handoffV1 is the handoff of format 1, which had one goal and no tasks.
type handoffV1 struct {
	Handoff
	Goal Note `json:"goal"`
}

// migrate makes all of it one task.
func (old *handoffV1) migrate() {
	if old.Goal.Text == "" && old.Empty() {
		return
	}
	task := old.begin()
	task.Goal, task.Set, task.Branch = old.Goal, old.goalWasSet(), old.Branch
	for i := range old.Notes {
		old.Notes[i].Task = task.ID
	}
	for i := range old.Turns {
		old.Turns[i].Task = task.ID
	}
	for i, session := range old.Sessions {
		old.Sessions[i].Task, old.Sessions[i].Engaged = task.ID, session.FirstPrompt != ""
	}
}

// goalWasSet works out what format 1 did not record. An inferred goal was some
// session's first prompt.
func (old *handoffV1) goalWasSet() bool {
	goal := old.Goal
	if goal.Text == "" || strings.Contains(goal.Text, gap) || slices.ContainsFunc(old.Sessions, func(s Session) bool { return s.FirstPrompt == goal.Text }) {
		return false
	}
	if slices.ContainsFunc(old.Turns, func(t Turn) bool { return t.At.Equal(goal.At) && t.Prompt == goal.Text }) {
		return false
	}
	// That session may have been dropped, if the list is full and the goal is old.
	return len(old.Sessions) < maxSessions || len(old.Turns) == 0 || goal.At.After(old.Turns[0].At)
}
