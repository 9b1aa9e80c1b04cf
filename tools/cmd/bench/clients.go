//go:build unix

package main

import (
	"bytes"
	_ "embed" // for Sprint's packet
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// benchClients times a frame's opening and a tool event with each real client, on
// a store that was filled through the client's own commands.
func benchClients(dir string, rounds int) {
	floor := newProject(dir).floor()
	fresh := newProject(dir).client("fixity", "Fixity, empty store", func(*project) {})
	fixity := newProject(dir).client("fixity", "Fixity, 10,000 signals", fillFixity)
	ccd := newProject(dir).client("ccd", "CCD, full store", fillCCD)
	sprint := newProject(dir).client("sprint", "Sprint, 10,000 operations", fillSprint)
	handoff := newProject(dir).client("ccd", "CCD, full store, giving the handoff", fillCCD)
	handoff.want, handoff.input = "handoff", handoff.in.nextSession

	const failure = `"tool_name":"Bash","tool_input":{"command":"make test-%d"},"error":"Exit code 2\nmake: no rule"`
	const success = `"tool_name":"Bash","tool_input":{"command":"make test-%d"},"tool_response":{"stdout":"ok","stderr":""}`
	const write = `"tool_name":"Write","tool_input":{"file_path":"src/toggle%d.go","content":"package src"}`
	called := []*subject{
		withTool(dir, "fixity", "Fixity, a command worked", fillFixity, "PostToolUse", success),
		withTool(dir, "fixity", "Fixity, a command failed", fillFixity, "PostToolUseFailure", failure),
		withTool(dir, "ccd", "CCD, a command failed", fillCCD, "PostToolUseFailure", failure),
		withTool(dir, "ccd", "CCD, a file was edited", fillCCD, "PostToolUse", write+`,"tool_response":{}`),
	}
	guard := withTool(dir, "sprint", "Sprint, an edit is about to run", fillSprint, "PreToolUse", write)
	if outside := bytes.Replace(guard.input(), []byte("src/"), []byte("lib/"), 1); !bytes.Contains(guard.in.run(outside, guard.argv...), []byte(`"deny"`)) {
		log.Fatalf("%s: an edit outside the boundary was not denied, so no sprint is open", guard.name)
	}

	interleave(rounds, slices.Concat([]*subject{floor, fresh, fixity, ccd, handoff, sprint}, called, []*subject{guard})...)
	atMost("Fixity / floor", fixity.median()/floor.median(), 2.5)
	atMost("Fixity, full / empty", fixity.median()/fresh.median(), 2)
	atMost("CCD / floor", ccd.median()/floor.median(), 2.5)
	atMost("CCD's handoff / floor", handoff.median()/floor.median(), 2.5)
	atMost("Sprint / floor", sprint.median()/floor.median(), 3)
	for _, s := range called {
		s.in.requireAnswers(s, contract.EventToolCalled)
		atMost(s.name+" / floor", s.median()/floor.median(), 2.5)
	}
	atMost(guard.name+" / floor", guard.median()/floor.median(), 3)
}

// withTool returns one tool hook's calls within an open turn. The fields of its
// input have a place for the call's number.
func withTool(dir, id, name string, fill func(*project), hook, fields string) *subject {
	p := newProject(dir)
	s := p.client(id, name, fill)
	s.input = func() []byte {
		input := p.nextToolCall(hook, fmt.Sprintf(fields, p.calls+1))
		// A hook that judges pressure waits until the transcript has the call.
		p.log(fmt.Sprintf(`"type":"assistant","message":{"id":"message-%d","model":"claude-sonnet-4-5","content":[{"type":"tool_use","id":"call-%[1]d"}],`+
			`"usage":{"input_tokens":12000,"output_tokens":20}}`, p.calls))
		return input
	}
	return s
}

// requireAnswers makes sure that a subject with no output did reach its client.
func (p *project) requireAnswers(s *subject, event contract.Event) {
	receipts := p.run(nil, "lifeloop", "receipt", "list", "--all", "--json")
	if got := bytes.Count(receipts, fmt.Appendf(nil, `"event":%q`, event)); got < len(s.times) {
		log.Fatalf("%s: %d calls left %d receipts of %s", s.name, len(s.times), got, event)
	}
}

// client fills a client's store, and takes turns until the client has said all
// that it has to say. It returns further turns, of which the opening is timed.
func (p *project) client(id, name string, fill func(*project)) *subject {
	p.write("profile.json", string(p.run(nil, "lifeloop-"+id, "profile")))
	fill(p)
	s := &subject{name: name, in: p, argv: hookCommand("claude"), input: func() []byte {
		if p.turns > 0 {
			p.run(p.input("StopFailure", ""), hookCommand("claude")...)
		}
		return p.nextPrompt()
	}}
	said := len(p.run(p.nextSession(), s.argv...))
	for output := p.run(s.input(), s.argv...); len(output) > 0; output = p.run(s.input(), s.argv...) {
		said += len(output)
	}
	if said == 0 {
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
	if !bytes.Contains(p.run(nil, "lifeloop-fixity", "list", "--json"), []byte("old9999")) {
		log.Fatal("Fixity did not keep the corrections, so its store is not full")
	}
}

func fillCCD(p *project) {
	long := strings.Repeat("some words ", 350)
	for i := range 16 {
		p.turns++
		p.run(p.input("UserPromptSubmit", long), hookCommand("claude")...)
		p.run(p.input("Stop", ""), hookCommand("claude")...)
		p.run(nil, "lifeloop-ccd", "handoff", "write", fmt.Sprint(i, long))
	}
}

//go:embed sprint.toml
var packet string

func fillSprint(p *project) {
	p.write("sprint.toml", packet)
	p.run(nil, "lifeloop-sprint", "freeze", "--dispatch")
	for range 10_000 {
		p.run(p.envelope(contract.EventFrameEnding, ""), "lifeloop-sprint", "callback")
	}
}
