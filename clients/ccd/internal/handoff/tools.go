package handoff

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// MaxEditedFiles is how many files a task lists.
const MaxEditedFiles = 100

const (
	maxCommands     = 5
	maxCommandBytes = 1000
	maxOutputBytes  = 1000
)

// A Run is a shell command that has ended.
type Run struct {
	Command string `json:"command"`
	// Steps stand for the programs that it runs, with their arguments.
	Steps  []string `json:"steps,omitempty"`
	Failed bool     `json:"failed,omitempty"`
	Output string   `json:"output,omitempty"` // the end of it, for a failure
}

// A Failure is a command that failed and has not passed since.
type Failure struct {
	Run
	Session string    `json:"session"`
	At      time.Time `json:"at"`
}

// Edited returns the entry for an edit of some files.
func Edited(session string, at time.Time, paths []string) Entry {
	entry := Entry{Turn: Turn{Session: session, At: at}}
	for _, path := range paths[:min(len(paths), MaxEditedFiles)] {
		entry.Edited = append(entry.Edited, cleanPath(path))
	}
	return entry
}

// Ran returns the entry for a shell command.
func Ran(session string, at time.Time, tool *contract.Tool) Entry {
	command := clean(tool.Command)
	run := &Run{Command: shorten(command, maxCommandBytes), Steps: stepsOf(command), Failed: failed(tool)}
	if run.Failed {
		run.Output = ending(clean(tool.Output), maxOutputBytes)
	}
	return Entry{Turn: Turn{Session: session, At: at}, Ran: run}
}

// failed goes by the end of the output where the exit code says nothing: the
// harness does not tell it, or it is that of a filter such as tail.
func failed(tool *contract.Tool) bool {
	if tool.Failed != nil && *tool.Failed || tool.ExitCode != nil && *tool.ExitCode != 0 {
		return true
	}
	if told := tool.Failed != nil || tool.ExitCode != nil; told && !strings.Contains(tool.Command, "|") {
		return false
	}
	const lastLines = 5
	lines := strings.Split(strings.TrimSpace(clientkit.WithoutColors(ending(tool.Output, maxOutputBytes))), "\n")
	return slices.ContainsFunc(lines[max(0, len(lines)-lastLines):], reportsError)
}

func (h *Handoff) applyEdit(entry Entry) {
	// A plan, a memory or a scratch file outside the worktree says nothing of the task.
	isWork := slices.ContainsFunc(entry.Edited, filepath.IsLocal)
	if turn := h.openTurn(entry.Session); turn != nil && isWork {
		h.followEdit(turn, entry.Edited)
	}
	task, session := h.workOf(entry.Session, ""), h.Session(entry.Session)
	session.Task, session.Engaged = task.ID, session.Engaged || isWork
	task.addFiles(entry.Edited)
	h.changedBy(entry.Session)
}

func (t *Task) addFiles(paths []string) {
	for _, path := range paths {
		others := slices.DeleteFunc(t.Files, func(file string) bool { return file == path })
		t.Files = push(others, path, MaxEditedFiles)
	}
}

func (h *Handoff) applyRun(entry Entry) {
	run := *entry.Ran
	if turn := h.openTurn(entry.Session); turn != nil {
		turn.Commands = push(turn.Commands, shorten(run.Command, maxPathBytes), maxCommands)
	}
	switch {
	case run.Failed && len(run.Steps) > 0:
		h.workOf(entry.Session, "").Failure = &Failure{run, entry.Session, entry.At}
		h.changedBy(entry.Session)
	case !run.Failed:
		// Tasks share the worktree, so it passes for all of them.
		for i, task := range h.Tasks {
			if task.Failure != nil && task.Failure.passesWith(run) {
				h.Tasks[i].Failure = nil
			}
		}
	}
}

// passesWith goes by the last step, which the others only prepare.
func (f *Failure) passesWith(run Run) bool {
	return len(f.Steps) > 0 && slices.Contains(run.Steps, f.Steps[len(f.Steps)-1])
}
