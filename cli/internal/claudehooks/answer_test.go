package claudehooks

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

// A cannedClient gives a session one response to every request.
type cannedClient struct {
	t        *testing.T
	response *contract.CallbackResponse
}

var claudeAdapter, _ = contract.WireV04.Adapter("claude")

func (c cannedClient) Router() router.Router {
	call := func(context.Context, *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
		return c.response, nil
	}
	return router.Router{ClientID: "p", Call: call, Manifest: &claudeAdapter.Manifest, Now: time.Now}
}

func (c cannedClient) Request(event session.Event, facts contract.Facts) *contract.CallbackRequest {
	request := &contract.CallbackRequest{
		SchemaVersion: string(contract.WireV04), Event: event.Name, EventID: "e", InvocationID: "i",
		AdapterID: "claude", AdapterVersion: claudeAdapter.Manifest.AdapterVersion, IntegrationMode: contract.ModeNativeHook,
		HarnessSessionID: "s", FrameContext: event.Frame,
	}
	require.NoError(c.t, request.SetFacts(facts))
	return request
}

// passedOn returns the directive that a response gets through to a harness which can carry any.
func passedOn(client cannedClient, profile *profiles.Profile, signal session.Signal) *contract.Directive {
	channel := session.Channel{Injects: true, Directives: contract.WireV04.Actions(), Limit: harness.ByteLimit(harness.OwnLimit)}
	plan := new(session.State).Step(session.Call{Profile: profile, Channel: channel, Signals: []session.Signal{signal}}, session.Sources{
		Read: func(session.Position) session.Reading { return session.Reading{} },
		Kept: func() session.Kept { return session.Kept{} },
	})
	draft := session.NewDraft(plan, client, true)
	draft.Compose(client.t.Context())
	return draft.Close().Directive
}

func FuzzAnswer(f *testing.F) {
	const everything = 0xff
	for i, event := range events {
		for n, stdout := range []string{
			"plain", "{}\n{}", `{"continue": false, "stopReason": "s"}`, `{"decision": "block", "reason": " ", "systemMessage": "hi"}`,
			`"additionalContext": "c", "permissionDecision": "allow", "updatedInput": {"command": "x"}`,
			`"permissionDecision": "ask", "permissionDecisionReason": "r", "decision": {"behavior": "deny", "message": "m"}`,
		} {
			if stdout[0] == '"' {
				stdout = fmt.Sprintf(`{"hookSpecificOutput": {"hookEventName": %q, %s}}`, event.name, stdout)
			}
			f.Add(uint8(i), uint8(everything), uint8(0), stdout, "", "")
			f.Add(uint8(i), uint8(1<<n), uint8(blockingExit), stdout, "why", `{"decision": "approve"}`)
		}
	}
	tool := &contract.Tool{Kind: contract.ToolShell, Name: "sh", Input: json.RawMessage(`{"command":"ls"}`), Command: "ls"}
	signals := map[string]session.Signal{
		promptSubmit: {Kind: session.Open}, stop: {Kind: session.Close}, preToolUse: {Kind: session.ToolCalling, Tool: tool},
		permissionRequest: {Kind: session.Attention, Tool: tool, Reason: contract.AttentionPermission},
	}
	// Each bit of may allows one action, and its top bit has the first hook fail closed.
	f.Fuzz(func(t *testing.T, selector, may, code uint8, stdout, stderr, other string) {
		event := events[int(selector)%len(events)]
		profile := &profiles.Profile{ID: "p", Wire: contract.WireV04, Render: profiles.RenderPlain, Events: event.from[:1]}
		for i, action := range contract.WireV04.Actions() {
			if may>>i&1 == 1 {
				profile.May = append(profile.May, action)
			}
		}
		c := &Client{Profile: profile}
		first := endingOf(&process.Result{Stdout: []byte(stdout), Stderr: []byte(stderr)}, nil)
		first.code = int(code)
		answers := []answer{
			readAnswer(hook{Event: event.name, Command: "x", FailsClosed: may>>7 == 1}, first),
			readAnswer(hook{Event: event.name, Command: "y"}, endingOf(&process.Result{Stdout: []byte(other)}, nil)),
		}
		response := c.respond(event.from[0], 1000, answers, decide(&input{Event: event.name, call: &c.translate(tool)[0]}, answers))
		require.NoError(t, contract.Validate(response))
		asked, err := response.Directive()
		require.NoError(t, err)
		if code == blockingExit && (event.name == preToolUse || event.name == promptSubmit) {
			require.NotNil(t, asked, "nothing undoes an exit 2")
			require.Equal(t, event.directives[0], asked.Action)
		}
		if asked == nil {
			return
		}
		require.Contains(t, event.directives, asked.Action)
		passed := passedOn(cannedClient{t, response}, profile, signals[event.name])
		if may == everything {
			require.NotNil(t, passed, "%+v is allowed", asked)
			require.Equal(t, asked.Action, passed.Action)
		}
		if passed != nil {
			require.Contains(t, profile.May, passed.Action)
			if passed.Input != nil {
				require.Contains(t, profile.May, contract.ActionRewrite)
			}
		}
	})
}
