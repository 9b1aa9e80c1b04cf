package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

const (
	started = contract.EventSessionStarted
	opening = contract.EventFrameOpening

	marker = "Use pnpm here."
	prompt = "Add a dark mode toggle to the settings page."
	line   = "a line of a tool's output, with \"quotes\"\n"
	// bash is the start of a tool hook's fields. See [subject.atTool] for its #.
	bash = `"tool_name":"Bash","tool_input":{"command":"make test-#"}`
	// answered and asked are the fields of a turn's two records, about 1 kB in all.
	answered = `"type":"assistant","message":{"model":"claude-sonnet-4-5","usage":{"input_tokens":12000,"output_tokens":20}}`
)

var asked = `"type":"user","message":{"role":"user","content":"` + strings.Repeat("x", 850) + `"}`

// A project is a git repository with a state folder and a Claude Code session.
type project struct {
	*scratch.Space
	transcript             string
	turns, sessions, calls int
	// logged counts the transcript's records, and records those of its live branch.
	logged, records int
}

func newProject() *project {
	space := must(scratch.New(context.Background(), "", os.Getenv("PATH")))
	space.Env = append(space.Env, "CLAUDE_PROJECT_DIR="+space.Project)
	p := &project{Space: space, transcript: space.Path("transcript.jsonl")}
	p.write("NOTES.md", strings.Repeat(marker+"\n", 60))
	p.run("", "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start", "--allow-empty")
	p.write("../transcript.jsonl", strings.Repeat("{"+asked+"}\n{"+answered+"}\n", 100))
	return p
}

func (p *project) write(name, text string) { check(p.Write(name, text)) }

func (p *project) run(input string, argv ...string) string {
	return must(p.Run(context.Background(), input, argv[0], argv[1:]...))
}

// log appends a record to the transcript's live branch.
func (p *project) log(fields string) {
	const idForm = `"00000000-0000-4000-8000-%012d"`
	parent := "null"
	if p.records > 0 {
		parent = fmt.Sprintf(idForm, p.logged)
	}
	p.records, p.logged = p.records+1, p.logged+1
	file := must(os.OpenFile(p.transcript, os.O_WRONLY|os.O_APPEND, 0))
	must(fmt.Fprintf(file, "\n"+`{"parentUuid":%s,"isSidechain":false,%s,"uuid":`+idForm+"}\n", parent, fields, p.logged))
	check(file.Close())
}

// input returns a hook's input for the current turn.
func (p *project) input(hook, prompt string) string {
	return fmt.Sprintf(`{"session_id":"bench-%d","transcript_path":%q,"cwd":%q,"prompt_id":"turn-%d","permission_mode":"default","hook_event_name":%q,"prompt":%q}`,
		p.sessions, p.transcript, p.Project, p.turns, hook, prompt)
}

func (p *project) nextPrompt() string {
	p.turns++
	return p.input("UserPromptSubmit", prompt)
}

// tell makes a hook call that is not timed, and returns its answer.
func (p *project) tell(hook, prompt string) string {
	return p.run(p.input(hook, prompt), hookCommand("claude")...)
}

func hookCommand(host string) []string {
	return []string{"lifeloop", "hook", "--host", host, "--profile", "profile.json"}
}

// prompted returns a subject that is given a new prompt on each call.
func (p *project) prompted(name, want string, argv ...string) *subject {
	return &subject{name: name, in: p, argv: argv, input: p.nextPrompt, want: want}
}

func (p *project) floor() *subject {
	return p.prompted("floor", marker, "floor", "floor.log", "cat", "NOTES.md")
}

// hook returns a hook call for a profile that gives the notes.
func (p *project) hook(name string, profile profiles.Profile) *subject {
	profile.SchemaVersion, profile.ID = profiles.SchemaVersion, "notes"
	p.write("profile.json", string(must(json.Marshal(profile))))
	return p.prompted(name, marker, hookCommand("claude")...)
}

// cat returns a profile whose client prints the notes at the events.
func cat(events ...contract.Event) profiles.Profile {
	profile := profiles.Profile{Protocol: profiles.ProtocolText, Command: []string{"cat", "NOTES.md"}, Events: events}
	if strings.HasPrefix(string(events[0]), "tool.") {
		profile.Wire = contract.WireV04
	}
	return profile
}

// atStart makes each call the start of a new session.
func (s *subject) atStart() *subject {
	s.input = func() string {
		s.in.sessions++
		return s.in.input("SessionStart", "")
	}
	return s
}

// atTool makes each call a tool hook's, within the current turn. A # in the
// fields stands for the call's number.
func (s *subject) atTool(hook, fields string) *subject {
	p := s.in
	s.input = func() string {
		p.calls++
		// A hook that judges pressure waits until the transcript has the call.
		p.log(fmt.Sprintf(`"type":"assistant","message":{"id":"message-%d","model":"claude-sonnet-4-5","content":[{"type":"tool_use","id":"call-%[1]d"}],`+
			`"usage":{"input_tokens":12000,"output_tokens":20}}`, p.calls))
		return strings.TrimSuffix(p.input(hook, ""), "}") + strings.ReplaceAll(`,"tool_use_id":"call-#",`+fields+"}", "#", fmt.Sprint(p.calls))
	}
	return s
}

// envelope returns a frame's event, with a payload for each body. The frame is
// interrupted, so that no client runs git for it.
func (p *project) envelope(event contract.Event, kind string, bodies ...string) string {
	p.turns++
	id := fmt.Sprint("invoke-", p.turns)
	envelope := &contract.DispatchEnvelope{SchemaVersion: contract.SchemaVersion, Request: contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: event, EventID: id, InvocationID: id,
		AdapterID: "claude", AdapterVersion: "0.1.0", IntegrationMode: contract.ModeNativeHook, HarnessSessionID: "filler",
		FrameContext: &contract.FrameContext{FrameID: id, FrameClass: contract.FrameTopLevel},
	}}
	check(envelope.Request.SetFacts(contract.Facts{ProjectDir: p.Project, Outcome: contract.OutcomeInterrupted}))
	for i, body := range bodies {
		envelope.Payloads = append(envelope.Payloads, contract.NewPayload("bench", fmt.Sprint("p", i), kind, body, contract.PlacementReceiptOnly))
	}
	return string(must(contract.Encode(envelope)))
}
