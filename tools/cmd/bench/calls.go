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

func benchHook(rounds int) {
	p := newProject()
	p.write("lefthook.yml", "no_auto_install: true\noutput: [execution_out]\nprompt:\n  commands:\n    notes:\n      run: cat NOTES.md\n")
	floor, empty := p.floor(), p.prompted("empty Go program", "", "empty")
	hook := p.hook("frame opening, cat as client", cat(opening)).within(1.3, floor)
	lefthook := p.prompted("lefthook running cat", marker, "lefthook", "run", "prompt", "--no-tty")
	idle := newProject().hook("no client runs", cat(started, contract.EventContextCompacted)).within(1.5, empty)
	idle.in.tell("SessionStart", "")
	idle.want = ""
	start := p.prompted("lifeloop version, for start-up alone", "lifeloop", "lifeloop", "version")

	interleave(rounds, floor, hook, lefthook, p.prompted("jq .", prompt, "jq", "."), empty, idle, start)
	atMost("frame opening / floor, p99", hook.percentile(99)/floor.percentile(99), 2)
	atMost("frame opening / lefthook", hook.median()/lefthook.median(), 1/3.5)
	atMost("frame opening, peak MB", hook.peakMB(), 20)
}

func benchTools(rounds int) {
	floor, largeFloor := newProject().floor(), newProject().floor()
	guard := newProject().hook("tool.calling, cat as client", cat(contract.EventToolCalling)).atTool("PreToolUse", bash)
	output := fmt.Sprintf(`,"tool_response":{"stdout":%q,"stderr":""}`, strings.Repeat(line, 1e6/len(line)))
	linter := newProject().hook("tool.called, 1 MB of output", cat(contract.EventToolCalled)).atTool("PostToolUse", bash+output)
	largeFloor.name, largeFloor.input = "floor, on the same 1 MB", linter.input
	file := newProject().hook("a file profile at a session's start", profiles.Profile{File: "NOTES.md", Events: []contract.Event{started}}).atStart()
	shell := newProject().hook("a Claude Code hook, sh and cat", profiles.Profile{Protocol: profiles.ProtocolClaude, Hooks: "hooks.json"}).atTool("PreToolUse", bash)
	shell.in.write("answer.json", fmt.Sprintf(`{"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": %q}}`, marker))
	shell.in.write("hooks.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "cat answer.json"}]}]}}`)
	interleave(rounds, floor, guard.within(1.6, floor), largeFloor, linter.within(1.5, largeFloor), file.within(1.3, floor), shell.within(2, floor))
	fmt.Println()

	// Each call starts a worker, which is the dearer case. Their clients are still
	// asleep when the rounds end, so there are few of them.
	sleeper := cat(started)
	sleeper.Command, sleeper.Wait = []string{"sleep", "6"}, new(false)
	observer := newProject().hook("an observer whose client sleeps for 6 s", sleeper).atStart()
	observer.want, floor.times = "", nil
	interleave(min(rounds, 100), floor, observer.within(2, floor))
	for len(must(os.ReadDir(filepath.Join(observer.in.State, "queues")))) > 0 {
		time.Sleep(100 * time.Millisecond)
	}
}
