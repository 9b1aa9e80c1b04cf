package client

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// A project plays a host for one project.
type project struct {
	*testing.T
	dir    string
	now    time.Time
	budget uint64
	events int
	wire   contract.Wire
	// frames holds the open frame of each session.
	frames map[string]string
}

func newProject(t *testing.T) *project {
	t.Setenv("LIFELOOP_STATE_DIR", t.TempDir())
	return &project{T: t, dir: projectDir(t), now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), budget: 9000, frames: map[string]string{}}
}

func (p *project) envelope(session string, event contract.Event, facts contract.Facts) *contract.DispatchEnvelope {
	p.events++
	request := contract.CallbackRequest{SchemaVersion: string(p.wire), IntegrationMode: contract.ModeNativeHook, Event: event, EventID: fmt.Sprint("e", p.events), AdapterID: "claude", HarnessSessionID: session}
	if event == contract.EventFrameOpening {
		p.frames[session] = fmt.Sprint("frame+", p.events)
	}
	if strings.HasPrefix(string(event), "frame.") || event == contract.EventToolCalled {
		request.FrameContext = &contract.FrameContext{FrameID: p.frames[session], FrameClass: contract.FrameTopLevel}
	}
	facts.ProjectDir = p.dir
	if event != contract.EventFrameEnded {
		facts.BudgetBytes = p.budget
	}
	require.NoError(p, request.SetFacts(facts))
	return &contract.DispatchEnvelope{Request: request}
}

// hear returns the bodies of one kind that Fixity answers with.
func (p *project) hear(kind string, envelope *contract.DispatchEnvelope) (bodies string) {
	p.Helper()
	response, err := Handle(envelope, p.now)
	require.NoError(p, err)
	require.NoError(p, contract.Validate(response))
	for _, payload := range response.ClientPayloads {
		if payload.PayloadKind == kind {
			bodies += *payload.Body
		}
	}
	return bodies
}

// send returns the signals that Fixity answers with, or "".
func (p *project) send(envelope *contract.DispatchEnvelope) string {
	p.Helper()
	return p.hear(kindSignal, envelope)
}

func (p *project) start(session string, source contract.Source) string {
	return p.send(p.envelope(session, contract.EventSessionStarted, contract.Facts{Source: source}))
}

// fresh returns what a new session is told.
func (p *project) fresh() string { return p.start(fmt.Sprint("new", p.events), contract.SourceStartup) }

// say sends prompts, and returns the answer to the last.
func (p *project) say(session string, prompts ...string) (body string) {
	for _, prompt := range prompts {
		body = p.send(p.envelope(session, contract.EventFrameOpening, contract.Facts{Prompt: prompt, PromptOrigin: contract.OriginUser}))
	}
	return body
}

// reply ends a turn, and returns what the user is told.
func (p *project) reply(session, reply string) string {
	return p.hear(kindNotice, p.envelope(session, contract.EventFrameEnded, contract.Facts{Reply: reply}))
}

func (p *project) tool(session string, tool contract.Tool) {
	assert.Empty(p, p.send(p.envelope(session, contract.EventToolCalled, contract.Facts{Tool: &tool})))
}

func (p *project) shell(session, command string, failed bool, output string) {
	p.tool(session, contract.Tool{Kind: contract.ToolShell, Command: command, Failed: &failed, Output: output})
}

func (p *project) storeDir() string {
	dir, err := StoreDir(p.dir)
	require.NoError(p, err)
	return dir
}

func (p *project) signals() []memory.Signal {
	signals, err := memory.All(p.storeDir())
	require.NoError(p, err)
	return signals
}

func TestProfileIsValid(t *testing.T) {
	profile, err := profiles.Parse([]byte(Profile))
	require.NoError(t, err)
	assert.Less(t, LockWait, profile.Timeout())
}

func TestTellsFromTheSecondOccurrence(t *testing.T) {
	p := newProject(t)
	assert.Empty(t, p.say("a", "use pnpm, not npm"))
	assert.Empty(t, p.fresh())
	p.say("b", "Stop using npm!")
	assert.Regexp(t, `\n- The user said: use pnpm, not npm \(2 times, last 2026-03-01\) \[fx-\w{10}\]$`, p.fresh())

	p.dir = projectDir(t)
	assert.Empty(t, p.fresh(), "another project")
}

func TestHalvesOfACorrectionMerge(t *testing.T) {
	p := newProject(t)
	p.say("a", "use pnpm, not yarn", "stop using npm", "pnpm, not npm")
	require.Len(t, p.signals(), 1)
	assert.Contains(t, p.fresh(), "pnpm, not npm (3 times")
}

func TestOneTurnIsOneOccurrence(t *testing.T) {
	p := newProject(t)
	envelope := p.envelope("a", contract.EventFrameOpening, contract.Facts{Prompt: "Use pnpm, not npm. Never use npm."})
	p.send(envelope)
	p.send(envelope)
	assert.Equal(t, 1, p.signals()[0].Count)
}

func TestDoesNotRepeatWhatIsInContext(t *testing.T) {
	p := newProject(t)
	p.say("a", "never use sudo", "never use sudo")
	assert.Contains(t, p.start("b", contract.SourceStartup), "sudo")
	assert.Empty(t, p.say("b", "hello"))
	assert.Empty(t, p.say("b", "never use sudo"))

	p.say("a", "never use lodash", "never use lodash")
	assert.Empty(t, p.start("b", contract.SourceResume))
	news := p.say("b", "hello")
	assert.Contains(t, news, "lodash")
	assert.NotContains(t, news, "sudo")

	again := p.send(p.envelope("b", contract.EventContextCompacted, contract.Facts{}))
	assert.Regexp(t, `(?s)sudo \(3 times.*lodash \(2 times`, again)
	assert.Equal(t, again, p.start("b", contract.SourceClear))
}

func TestASubagentIsToldApart(t *testing.T) {
	p := newProject(t)
	p.say("a", "never use sudo", "never use sudo")
	envelope := p.envelope("b", contract.EventFrameOpening, contract.Facts{PromptOrigin: contract.OriginHarness})
	envelope.Request.FrameContext.FrameClass = contract.FrameSubcall
	assert.Contains(t, p.send(envelope), "sudo")
	assert.Contains(t, p.say("b", "hello"), "sudo")
}

func TestKeepsWithinTheBudget(t *testing.T) {
	p := newProject(t)
	p.say("a", "use b, not <blink>", "use b, not <blink>", "use b, not <blink>", "never use lodash", "never use lodash")
	for p.budget = 0; p.budget < 300; p.budget += 7 {
		assert.LessOrEqual(t, contract.RenderedSize(p.fresh()), int(p.budget))
	}
	p.budget = 200
	first, second := p.start("b", contract.SourceStartup), p.say("b", "hello")
	assert.Contains(t, first, "blink")
	assert.NotContains(t, first, "lodash")
	assert.Contains(t, second, "lodash")
}

func TestReversal(t *testing.T) {
	for _, test := range [][2]string{
		{"use pnpm, not npm", "Actually, use npm instead of pnpm."},
		{"use pnpm, not npm", "stop using pnpm"},
		{"use pnpm, not npm", "we use yarn now"},
		{"use pnpm, not npm", "Actually, use npm."},
		{"use pnpm, not npm", "We moved back to npm."},
		{"use pnpm, not npm", "npm is fine now"},
		{"use pnpm, not npm", "forget what I said about pnpm"},
		{"use gizmo instead of widget", "use gadget instead of widget"},
	} {
		t.Run(test[1], func(t *testing.T) {
			p := newProject(t)
			p.say("a", test[0], test[0], "never use sudo", "never use sudo")
			require.Contains(t, p.start("parallel", contract.SourceStartup), test[0])
			p.say("a", test[1])
			assert.NotContains(t, p.fresh(), test[0])
			assert.Contains(t, p.fresh(), "sudo")
			assert.Contains(t, p.say("parallel", "hello"), "Withdrawn")
			assert.Empty(t, p.say("parallel", "hello"))

			p.say("a", test[0])
			assert.NotContains(t, p.fresh(), test[0], "the count starts again")
		})
	}
}

func TestAnExceptionIsNoReversal(t *testing.T) {
	p := newProject(t)
	p.say("a", "use pnpm, not npm", "use pnpm, not npm", "For now use npm instead of pnpm.", "Should we use npm?")
	assert.Contains(t, p.fresh(), "use pnpm, not npm")
}

func TestLearnsOnlyFromTheUser(t *testing.T) {
	p := newProject(t)
	for _, origin := range []contract.PromptOrigin{contract.OriginHarness, contract.OriginContinuation} {
		p.send(p.envelope("a", contract.EventFrameOpening, contract.Facts{Prompt: "Never use sudo.", PromptOrigin: origin}))
	}
	p.reply("a", "Never use sudo.")
	p.send(p.envelope("a", contract.EventFrameOpening, contract.Facts{Prompt: "Hello.\nNever use sudo", PromptTruncated: true}))
	assert.Empty(t, p.signals())
}

func TestDoesNotLearnFromItsOwnOutput(t *testing.T) {
	p := newProject(t)
	p.say("a", "never use sudo", "never use sudo")
	before := p.signals()
	p.say("c", p.fresh())
	assert.Equal(t, before, p.signals())
}

func TestAnErrorWithNoFixIsNeverTold(t *testing.T) {
	p := newProject(t)
	for range 5 {
		envelope := p.envelope("a", contract.EventSessionStarted, contract.Facts{})
		envelope.Payloads = []contract.PayloadEnvelope{contract.NewPayload("x", "p", kindExperience, `{"kind": "error", "text": "disk full"}`)}
		assert.Empty(t, p.send(envelope))
	}
	assert.Equal(t, 5, p.signals()[0].Count)
}

func TestStateIsOwnerOnlyAndHoldsNoSecret(t *testing.T) {
	p := newProject(t)
	token := "ghp_" + strings.Repeat("aB3", 12)
	p.wire = contract.WireV04
	p.say("a", "Always log in with the token "+token)
	p.shell("a", "psql postgres://app:hunter2pw@db/main", true, token)
	p.reply("a", "Lesson: Log in with the token "+token)
	envelope := p.envelope("a", contract.EventSupervisorTick, contract.Facts{})
	envelope.Payloads = []contract.PayloadEnvelope{
		{PayloadKind: kindExperience, BodyRef: "https://app:hunter2pw@example.test/1"},
		contract.NewPayload("x", "p", kindExperience, `{"kind":"error","text":"login failed","fix":"set password=hunter2pw"}`),
	}
	p.send(envelope)
	assert.Contains(t, p.fresh(), "the token [redacted]")

	require.NoError(t, filepath.WalkDir(p.storeDir(), func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		if entry.IsDir() {
			return nil
		}
		data, err := os.ReadFile(path)
		assert.NotRegexp(t, "(?i)ghp_|hunter2", string(data), path)
		return err
	}))
}

func TestExperienceBodies(t *testing.T) {
	for body, want := range map[string]string{
		"use pnpm, not npm":                                          "The user said: use pnpm, not npm",
		`{"text": "use pnpm, not npm"}`:                              "The user said: use pnpm, not npm",
		`{"kind": "correction", "text": "The docs are in Dutch"}`:    "The user said: The docs are in Dutch",
		`{"kind": "error", "text": "disk full", "fix": "prune"}`:     "Recurring error: disk full. Reported fix: prune (2 times",
		`{"kind": "fix", "text": "Restart \u001b[2J the simulator"}`: `Reported fix: Restart \x1b[2J the simulator`,
	} {
		p := newProject(t)
		envelope := p.envelope("", contract.EventFrameEnded, contract.Facts{})
		envelope.Request.Metadata = fmt.Appendf(nil, `{"project_dir": %q}`, p.dir)
		envelope.Payloads = []contract.PayloadEnvelope{contract.NewPayload("x", "p", kindExperience, body)}
		assert.Empty(t, p.send(envelope))
		assert.Empty(t, p.send(envelope), "a replay")
		envelope.Request.EventID = "another"
		assert.Contains(t, p.send(envelope), want)
	}
}

func TestAnUnreadableExperienceIsReported(t *testing.T) {
	for body, want := range map[string]string{
		`{"kind": "wish", "text": "more tea"}`: "expected correction, error or fix",
		`{"kind": "error"}`:                    `no "text"`,
		`{"kind": `:                            "starts as JSON",
		strings.Repeat("x", 40_000):            "the limit is 32768",
	} {
		p := newProject(t)
		envelope := p.envelope("a", contract.EventSupervisorTick, contract.Facts{})
		envelope.Payloads = []contract.PayloadEnvelope{
			contract.NewPayload("x", "bad", kindExperience, body),
			contract.NewPayload("x", "good", kindExperience, "never use sudo"),
		}
		response, err := Handle(envelope, p.now)
		require.NoError(t, err)
		assert.Equal(t, contract.StatusDegraded, response.Status)
		assert.Contains(t, response.Warnings[0].Message, want)
		assert.Len(t, p.signals(), 1)
	}
}

// projectDir returns a project of its own, even if a work tree holds TMPDIR.
func projectDir(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	return dir
}
