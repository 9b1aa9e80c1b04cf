//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

const (
	marker = "Use pnpm here."
	prompt = "Add a dark mode toggle to the settings page."
	// response is the record of a transcript that gives the context's size.
	response = `{"type":"assistant","message":{"model":"claude-sonnet-4-5","usage":{"input_tokens":12000,"output_tokens":20}}}` + "\n"
)

// A project is a git repository with a state folder and a Claude Code session.
type project struct {
	*scratch.Space
	transcript             string
	turns, sessions, calls int
	// logged counts the transcript's records, and records those of its live branch.
	logged, records int
}

func newProject(parent string) *project {
	space := must(scratch.New(context.Background(), parent, os.Getenv("PATH")))
	space.Env = append(space.Env, "CLAUDE_PROJECT_DIR="+space.Project)
	p := &project{Space: space, transcript: space.Path("transcript.jsonl")}
	p.write("NOTES.md", strings.Repeat(marker+"\n", 60))
	p.run(nil, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start", "--allow-empty")
	p.growTranscript(0)
	return p
}

// growTranscript writes 100 kB of records after a hole of that size.
func (p *project) growTranscript(hole int64) {
	records := "\n" + strings.Repeat(`{"type":"user","message":{"content":"`+strings.Repeat("x", 850)+`"}}`+"\n"+response, 100)
	file := must(os.Create(p.transcript))
	must(file.WriteAt([]byte(records), hole))
	check(file.Close())
}

func (p *project) write(name, text string) { check(p.Write(name, text)) }

func (p *project) run(input []byte, argv ...string) []byte {
	return []byte(must(p.Run(context.Background(), string(input), argv[0], argv[1:]...)))
}

// input returns a hook's input for the current turn.
func (p *project) input(hook, prompt string) []byte {
	return fmt.Appendf(nil, `{"session_id":"bench-%d","transcript_path":%q,"cwd":%q,"prompt_id":"turn-%d","permission_mode":"default","hook_event_name":%q,"prompt":%q}`,
		p.sessions, p.transcript, p.Project, p.turns, hook, prompt)
}

func (p *project) nextPrompt() []byte {
	p.turns++
	return p.input("UserPromptSubmit", prompt)
}

func (p *project) nextSession() []byte {
	p.sessions++
	return p.input("SessionStart", "")
}

// nextToolCall returns a tool hook's input within the current turn.
func (p *project) nextToolCall(hook, fields string) []byte {
	p.calls++
	return fmt.Appendf(bytes.TrimSuffix(p.input(hook, ""), []byte("}")), `,"tool_use_id":"call-%d",%s}`, p.calls, fields)
}

// prompted returns a subject that is given a new prompt on each call.
func (p *project) prompted(name, want string, argv ...string) *subject {
	return &subject{name: name, in: p, argv: argv, input: p.nextPrompt, want: want}
}

func (p *project) floor() *subject {
	return p.prompted("floor", marker, "floor", filepath.Join(p.Project, "floor.log"), "cat", "NOTES.md")
}

func hookCommand(host string) []string {
	return []string{"lifeloop", "hook", "--host", host, "--profile", "profile.json"}
}

// cat returns a hook call whose client prints the notes at the events.
func (p *project) cat(name string, events ...contract.Event) *subject {
	return p.withProfile(name, profiles.Profile{Protocol: profiles.ProtocolText, Command: []string{"cat", "NOTES.md"}, Events: events})
}

// withProfile returns a hook call for a profile that gives the notes.
func (p *project) withProfile(name string, profile profiles.Profile) *subject {
	profile.SchemaVersion, profile.ID = profiles.SchemaVersion, "notes"
	p.write("profile.json", string(must(json.Marshal(profile))))
	return p.prompted(name, marker, hookCommand("claude")...)
}

// envelope returns a frame's event, with a payload for each body. The frame is
// interrupted, so that no client runs git for it.
func (p *project) envelope(event contract.Event, kind string, bodies ...string) []byte {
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
	return must(contract.Encode(envelope))
}

// fillLedger makes one real call, and copies its receipt into so many sessions,
// the call's own last.
func (p *project) fillLedger(sessions, receipts int) {
	p.run(p.nextPrompt(), hookCommand("claude")...)
	own := must(filepath.Glob(filepath.Join(p.State, "sessions", "*", "ledger.jsonl")))[0]
	markers := must(filepath.Glob(filepath.Join(p.State, "projects", "*")))[0]
	before, after, _ := bytes.Cut(must(os.ReadFile(own)), []byte(`"sequence":1,`))
	var lines []byte
	for i := range receipts {
		lines = fmt.Appendf(lines, `%s"sequence":%d,%s`, before, i+1, after)
	}
	for i := range sessions - 1 {
		name := fmt.Sprintf("claude-%032x", i)
		check(os.Mkdir(filepath.Join(p.State, "sessions", name), 0o700))
		check(os.WriteFile(filepath.Join(p.State, "sessions", name, "ledger.jsonl"), lines, 0o600))
		check(os.WriteFile(filepath.Join(markers, name), nil, 0o600))
	}
	check(os.WriteFile(own, lines, 0o600))
}
