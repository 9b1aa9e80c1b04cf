package host_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/host"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// A hook that tells the model of a rule when a session starts. A real one reads
// os.Stdin, and keeps its states in files.
func Example() {
	stdin := strings.NewReader(`{"hook_event_name": "SessionStart", "session_id": "s1", "source": "startup"}`)
	states := host.States{}

	claude, err := host.Lookup("claude")
	if err != nil {
		log.Fatal(err)
	}
	call, err := claude.Decode(stdin)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := call.Answer(context.Background(), host.Client{
		Profile: &profiles.Profile{
			ID: "rules", Wire: contract.WireV04, Render: profiles.RenderPlain,
			Events: []contract.Event{contract.EventSessionStarted, contract.EventContextCompacted},
		},
		Call: func(_ context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return &contract.CallbackResponse{SchemaVersion: envelope.SchemaVersion, Status: contract.StatusDelivered, Context: "Use tabs."}, nil
		},
	}, states[call.SessionID])
	if err != nil {
		log.Fatal(err)
	}
	for id, state := range answer.States {
		states[id] = state
	}
	os.Stdout.Write(answer.Output)
	// Output:
	// {"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"Use tabs."}}
}

// Only the state tells the second prompt from the first.
func ExampleCall_Events() {
	claude, err := host.Lookup("claude")
	if err != nil {
		log.Fatal(err)
	}
	states := host.States{}
	for _, prompt := range []string{"Hello.", "Again."} {
		call, err := claude.Decode(strings.NewReader(`{"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "` + prompt + `"}`))
		if err != nil {
			log.Fatal(err)
		}
		events, changed, err := call.Events(states[call.SessionID])
		if err != nil {
			log.Fatal(err)
		}
		maps.Copy(states, changed)
		for _, event := range events {
			facts, _ := event.Facts()
			fmt.Printf("%s %q\n", event.Event, facts.Prompt+string(facts.Outcome))
		}
	}
	// Output:
	// session.starting ""
	// session.started ""
	// frame.opening "Hello."
	// frame.opened "Hello."
	// frame.ending "abandoned"
	// frame.ended "abandoned"
	// frame.opening "Again."
	// frame.opened "Again."
}

// A guard that denies a shell command.
func ExampleCall_Answer() {
	codex, err := host.Lookup("codex")
	if err != nil {
		log.Fatal(err)
	}
	call, err := codex.Decode(strings.NewReader(`{"hook_event_name": "PreToolUse", "session_id": "s1", "turn_id": "t1",
		"tool_name": "Bash", "tool_use_id": "c1", "tool_input": {"command": "git push --force"}}`))
	if err != nil {
		log.Fatal(err)
	}
	answer, err := call.Answer(context.Background(), host.Client{
		Profile: &profiles.Profile{
			ID: "guard", Wire: contract.WireV04,
			Events: []contract.Event{contract.EventToolCalling}, May: []contract.Action{contract.ActionDeny},
		},
		Call: func(_ context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			facts, err := envelope.Request.Facts()
			if err != nil || !strings.Contains(facts.Tool.Command, "--force") {
				return nil, err
			}
			response := contract.NewResponse()
			return response, response.SetDirective(contract.Directive{Action: contract.ActionDeny, Reason: "No force."})
		},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	os.Stdout.Write(answer.Output)
	fmt.Println(answer.Receipts[0].Warnings[0].Message)
	// Output:
	// {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No force."}}
	// deny was passed to the harness
}

func ExampleHarness_Pressure() {
	claude, err := host.Lookup("claude")
	if err != nil {
		log.Fatal(err)
	}
	pressure, err := claude.Pressure("testdata/session.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	if pressure.TotalTokens != nil {
		fmt.Println(*pressure.TotalTokens, "tokens in", pressure.ModelName)
	}
	// Output: 150000 tokens in claude-haiku-4-5
}

func ExampleHarness_Preview() {
	claude, err := host.Lookup("claude")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := claude.Preview(host.PreviewOptions{Project: "testdata", Profiles: []string{"notes.json"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range plan.Files {
		// An installer would write file.New to file.Path, or delete that if New is nil.
		fmt.Println(filepath.Base(file.Path), "is new:", file.Old == nil, file.Mode)
	}
	// Output: settings.json is new: true -rw-r--r--
}
