package handoff

import (
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	maxEditedFiles  = 100
	maxCommands     = 5
	maxCommandBytes = 1000
	maxOutputBytes  = 1000
	maxSteps        = 16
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
	for _, path := range paths[:min(len(paths), maxEditedFiles)] {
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
	lines := strings.Split(strings.TrimSpace(ending(tool.Output, maxOutputBytes)), "\n")
	return slices.ContainsFunc(lines[max(0, len(lines)-lastLines):], reportsError)
}

// stepsOf leaves out what an agent varies between runs of one command: the
// folder, redirections and filters. It also leaves out the commands that only
// look, whose failure is an answer and not a fault.
func stepsOf(command string) []string {
	var steps []string
	for line := range strings.Lines(strings.NewReplacer("\\\n", " ", "&&", "\n", "||", "\n", ";", "\n").Replace(command)) {
		line, _, _ = strings.Cut(line, "|")
		words := strings.Fields(line)
		if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, "12&"), ">") }); i >= 0 {
			words = words[:i]
		}
		if len(words) > 0 && len(steps) < maxSteps && !onlyLooks(words) {
			steps = append(steps, contract.Digest(strings.Join(words, " "))[len("sha256:"):][:8])
		}
	}
	return steps
}

func onlyLooks(words []string) bool {
	if words[0] == "git" && len(words) > 1 {
		return strings.Contains(" diff grep log show status ", " "+words[1]+" ")
	}
	return strings.HasPrefix(words[0], "#") ||
		strings.Contains(" [ awk cat cd command diff echo find grep head ls nl pwd rg sed sleep stat tail test true type wc which ", " "+words[0]+" ")
}

func (h *Handoff) applyEdit(entry Entry) {
	if turn := h.openTurn(entry.Session); turn != nil {
		h.followEdit(turn, entry.Edited)
	}
	task, session := h.workOf(entry.Session, ""), h.Session(entry.Session)
	session.Task, session.Engaged = task.ID, true
	for _, path := range entry.Edited {
		others := slices.DeleteFunc(task.Files, func(file string) bool { return file == path })
		task.Files = push(others, path, maxEditedFiles)
	}
	h.changedBy(entry.Session)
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
