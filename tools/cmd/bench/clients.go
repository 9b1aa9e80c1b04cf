package main

import (
	_ "embed" // for Sprint's packet
	"fmt"
	"log"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// benchClients times a frame's opening and a tool event with each real client, on
// a store that was filled through the client's own commands.
func benchClients(rounds int) {
	const failure = bash + `,"error":"Exit code 2\nmake: no rule"`
	const success = bash + `,"tool_response":{"stdout":"ok","stderr":""}`
	const write = `"tool_name":"Write","tool_input":{"file_path":"src/toggle#.go","content":"package src"}`
	floor := newProject().floor()
	fresh := client("fixity", "Fixity, empty store", func(*project) {})
	fixity := client("fixity", "Fixity, 10,000 signals", fillFixity).within(2.5, floor)
	ccd := client("ccd", "CCD, full store", fillCCD).within(2.5, floor)
	sprint := client("sprint", "Sprint, 10,000 operations", fillSprint).within(3, floor)
	handoff := client("ccd", "CCD, full store, giving the handoff", fillCCD).atStart().within(2.5, floor)
	handoff.want = "handoff"
	guard := client("sprint", "Sprint, an edit is about to run", fillSprint).atTool("PreToolUse", write).within(3, floor)
	if outside := strings.Replace(guard.input(), "src/", "lib/", 1); !strings.Contains(guard.in.run(outside, guard.argv...), `"deny"`) {
		log.Fatalf("%s: an edit outside the boundary was not denied, so no sprint is open", guard.name)
	}
	called := []*subject{
		client("fixity", "Fixity, a command worked", fillFixity).atTool("PostToolUse", success).within(2.5, floor),
		client("fixity", "Fixity, a command failed", fillFixity).atTool("PostToolUseFailure", failure).within(2.5, floor),
		client("ccd", "CCD, a command failed", fillCCD).atTool("PostToolUseFailure", failure).within(2.5, floor),
		client("ccd", "CCD, a file was edited", fillCCD).atTool("PostToolUse", write+`,"tool_response":{}`).within(2.5, floor),
	}

	interleave(rounds, append([]*subject{floor, fresh, fixity, ccd, handoff, sprint, guard}, called...)...)
	atMost("Fixity, full / empty", fixity.median()/fresh.median(), 2)
	// These have no output, so only their receipts show that they reached the client.
	for _, s := range called {
		if got := strings.Count(s.in.run("", "lifeloop", "receipt", "list", "--all", "--json"), `"event":"tool.called"`); got < rounds {
			log.Fatalf("%s: %d calls left %d receipts", s.name, rounds, got)
		}
	}
}

// client fills a client's store, and takes turns until the client has said all
// that it has to say. It returns further turns, of which the opening is timed.
func client(id, name string, fill func(*project)) *subject {
	p := newProject()
	p.write("profile.json", p.run("", "lifeloop-"+id, "profile"))
	fill(p)
	s := &subject{name: name, in: p, argv: hookCommand("claude"), input: func() string {
		if p.turns > 0 {
			p.tell("StopFailure", "")
		}
		return p.nextPrompt()
	}}
	p.sessions++
	said := p.tell("SessionStart", "")
	for output := p.run(s.input(), s.argv...); output != ""; output = p.run(s.input(), s.argv...) {
		said += output
	}
	if said == "" {
		log.Fatalf("%s: the client had nothing to say, so its store was not filled", s.name)
	}
	return s
}

func fillFixity(p *project) {
	corrections := make([]string, 10_000)
	for i := range corrections {
		corrections[i] = fmt.Sprintf("use new%d, not old%d", i, i)
	}
	for range 2 { // a signal counts once it recurs
		p.run(p.envelope(opening, "fixity.experience", corrections...), "lifeloop-fixity", "callback")
	}
	// Fixity gives its instruction even from an empty store, which would pass for a full one.
	if !strings.Contains(p.run("", "lifeloop-fixity", "list", "--json"), "old9999") {
		log.Fatal("Fixity did not keep the corrections, so its store is not full")
	}
}

func fillCCD(p *project) {
	long := strings.Repeat("some words ", 350)
	for i := range 16 {
		p.turns++
		p.tell("UserPromptSubmit", long)
		p.tell("Stop", "")
		p.run("", "lifeloop-ccd", "handoff", "write", fmt.Sprint(i, long))
	}
}

//go:embed sprint.toml
var packet string

func fillSprint(p *project) {
	p.write("sprint.toml", packet)
	p.run("", "lifeloop-sprint", "freeze", "--dispatch")
	for range 10_000 {
		p.run(p.envelope(contract.EventFrameEnding, ""), "lifeloop-sprint", "callback")
	}
}
