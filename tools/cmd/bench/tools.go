//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

func benchTools(dir string, rounds int) {
	output := strings.Repeat("a line of a tool's output, with \"quotes\"\n", 1_000_000/42)
	guard := newProject(dir).toolCall("tool.calling, cat as client", "PreToolUse", "", contract.EventToolCalling)
	linter := newProject(dir).toolCall("tool.called, 1 MB of output", "PostToolUse", output, contract.EventToolCalled)
	floor, largeFloor := newProject(dir).floor(), newProject(dir).floor()
	largeFloor.name, largeFloor.input = "floor, on the same 1 MB", linter.input

	file := newProject(dir).starting("a file profile at a session's start", profiles.Profile{File: "NOTES.md"})
	shellHook := newProject(dir).shellHook()
	shellFloor := shellHook.in.prompted("floor, with the same sh and cat", marker, "floor", "floor.log", "/bin/sh", "-c", "cat answer.json")
	interleave(rounds, floor, guard, largeFloor, linter, file, shellFloor, shellHook)
	atMost("tool.calling / floor", guard.median()/floor.median(), 1.6)
	atMost("tool.called, 1 MB / floor on the same", linter.median()/largeFloor.median(), 1.5)
	atMost("file profile at a start / floor", file.median()/floor.median(), 1.3)
	atMost("a Claude Code hook / floor with the same shell", shellHook.median()/shellFloor.median(), 2)
	atMost("the same / floor with no shell", shellHook.median()/floor.median(), 2)
	fmt.Println()

	// Each call starts a worker, which is the dearer case. Their clients are still
	// asleep when the rounds end, so there are few of them.
	observer := newProject(dir).starting("an observer whose client sleeps for 6 s", profiles.Profile{Command: []string{"sleep", "6"}, Protocol: profiles.ProtocolText, Wait: new(false)})
	observer.want, floor.times = "", nil
	interleave(min(rounds, 100), floor, observer)
	atMost("observer / floor", observer.median()/floor.median(), 2)
	for len(must(os.ReadDir(filepath.Join(observer.in.State, "queues")))) > 0 {
		time.Sleep(100 * time.Millisecond)
	}
}

// toolCall returns a tool hook's call, whose client prints the notes.
func (p *project) toolCall(name, hook, output string, event contract.Event) *subject {
	s := p.withProfile(name, profiles.Profile{
		Wire: contract.WireV04, Protocol: profiles.ProtocolText, Command: []string{"cat", "NOTES.md"}, Events: []contract.Event{event},
	})
	fields := fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":"make test"},"tool_response":{"stdout":%q,"stderr":""}`, output)
	s.input = func() []byte { return p.nextToolCall(hook, fields) }
	return s
}

// shellHook returns a tool hook's call, which a hook written for Claude Code answers.
func (p *project) shellHook() *subject {
	p.write("answer.json", fmt.Sprintf(`{"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": %q}}`, marker))
	p.write("hooks.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "cat answer.json"}]}]}}`)
	input := p.toolCall("", "PreToolUse", "", contract.EventToolCalling).input
	s := p.withProfile("a Claude Code hook, sh and cat", profiles.Profile{Protocol: profiles.ProtocolClaude, Hooks: "hooks.json"})
	s.input = input
	return s
}

// starting returns a call that starts a new session each time.
func (p *project) starting(name string, profile profiles.Profile) *subject {
	profile.Events = []contract.Event{contract.EventSessionStarted}
	s := p.withProfile(name, profile)
	s.input = p.nextSession
	return s
}
