package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// A host sends one session's events about a project.
type host struct {
	t                testing.TB
	project, session string
	wire             contract.Wire
	frame, calls     int
	edit             func(*contract.DispatchEnvelope)
}

func newHost(t testing.TB) *host {
	t.Setenv("LIFELOOP_STATE_DIR", t.TempDir())
	return &host{t: t, project: projectDir(t), session: "first"}
}

func (h *host) other(session string) *host {
	return &host{t: h.t, project: h.project, session: session}
}

func (h *host) try(event contract.Event, facts contract.Facts) (*contract.CallbackResponse, error) {
	h.calls++
	envelope := &contract.DispatchEnvelope{Request: contract.CallbackRequest{
		SchemaVersion: string(cmp.Or(h.wire, contract.WireV04)), Event: event, AdapterID: "claude", HarnessSessionID: h.session, InvocationID: fmt.Sprint(h.calls),
		FrameContext: &contract.FrameContext{FrameID: fmt.Sprint(h.frame), FrameClass: contract.FrameTopLevel},
	}}
	facts.ProjectDir = h.project
	require.NoError(h.t, envelope.Request.SetFacts(facts))
	if h.edit != nil {
		h.edit(envelope)
	}
	return Handle(envelope)
}

// send returns what the model would be told.
func (h *host) send(event contract.Event, facts contract.Facts) string {
	response, err := h.try(event, facts)
	require.NoError(h.t, err)
	require.NoError(h.t, contract.Validate(response))
	for _, payload := range response.ClientPayloads {
		if payload.PayloadKind == kindInstruction {
			return *payload.Body
		}
	}
	return ""
}

func (h *host) turn(prompt, reply string) string {
	h.frame++
	defer h.send(contract.EventFrameEnded, contract.Facts{Reply: reply})
	return h.send(contract.EventFrameOpening, contract.Facts{Prompt: prompt, BudgetBytes: 9000})
}

func (h *host) start(source contract.Source) string {
	return h.send(contract.EventSessionStarted, contract.Facts{Source: source, BudgetBytes: 9000})
}

func (h *host) compact() string {
	return h.send(contract.EventContextCompacted, contract.Facts{BudgetBytes: 9000})
}

func (h *host) press() { h.send(contract.EventContextPressureObserved, contract.Facts{}) }

func TestWhoGetsTheHandoff(t *testing.T) {
	h := newHost(t)
	assert.Empty(t, h.start(contract.SourceStartup))
	assert.Empty(t, h.turn("build it", "built"))
	assert.Empty(t, h.start(contract.SourceResume), "its history holds it all")
	assert.Contains(t, h.compact(), "Agent: built")

	next := h.other("second")
	assert.Contains(t, next.start(contract.SourceClear), "User: build it")
	next.turn("test it", "tested")
	assert.Contains(t, h.start(contract.SourceResume), "Agent: tested")

	h.project = projectDir(t)
	assert.Empty(t, h.start(contract.SourceStartup), "another project")
}

func TestResumingIntoACompactionGivesOneHandoff(t *testing.T) {
	h := newHost(t)
	h.turn("build it", "built")
	h.other("second").turn("test it", "tested")
	h.edit = func(e *contract.DispatchEnvelope) { e.Request.InvocationID = "one call" }
	assert.NotEmpty(t, h.start(contract.SourceResume))
	assert.Empty(t, h.compact())
}

func TestANoteIsAskedForOncePerContext(t *testing.T) {
	h := newHost(t)
	h.wire = contract.WireV02
	h.press()
	assert.Empty(t, h.other("second").turn("a", "b"))
	assert.Empty(t, h.send(contract.EventFrameOpening, contract.Facts{BudgetBytes: 50}), "no room, so it stays due")
	assert.Contains(t, h.turn("a", "b"), "handoff write --path "+h.project)
	h.press()
	assert.Empty(t, h.turn("a", "b"))

	h.compact()
	h.press()
	h.compact()
	assert.Empty(t, h.turn("a", "b"), "the pressure has passed")
	h.press()
	assert.NotEmpty(t, h.turn("a", "b"))
}

func TestANoteInAReplyCountsOnlyWhenAskedFor(t *testing.T) {
	for _, marker := range []string{"Handoff note: ", "**Handoff note:**\n", "## Handoff Note:\n"} {
		h := newHost(t)
		h.turn("a", marker+"unasked")
		assert.NotContains(t, h.compact(), "Notes")
		h.press()
		h.turn("a", "Done.\n\n"+marker+"next is the flag")
		text := h.compact()
		assert.Contains(t, text, "UTC: next is the flag\n")
		assert.Contains(t, text, "Agent: Done.\n")
	}
}

func TestOnlyTheUsersPromptsAreKept(t *testing.T) {
	h := newHost(t)
	h.send(contract.EventFrameOpening, contract.Facts{Prompt: "a task report", PromptOrigin: contract.OriginHarness})
	h.send(contract.EventFrameEnded, contract.Facts{Reply: "all merged"})
	h.press()
	h.edit = func(e *contract.DispatchEnvelope) { e.Request.FrameContext.FrameClass = contract.FrameSubcall }
	assert.Empty(t, h.turn("a subtask", "its result"))
	h.edit = nil
	text := h.compact()
	assert.Contains(t, text, "all merged")
	assert.NotRegexp(t, "a task report|subtask|its result", text)
}

func TestBudgets(t *testing.T) {
	h := newHost(t)
	h.turn("build it", "built")
	response, err := h.try(contract.EventContextCompacted, contract.Facts{})
	require.NoError(t, err)
	assert.Empty(t, response.ClientPayloads)
	assert.Equal(t, contract.StatusDegraded, response.Status)
	assert.Equal(t, "no_room", response.Warnings[0].Code)

	t.Chdir(h.project)
	h.edit = func(e *contract.DispatchEnvelope) { e.Request.Metadata = nil }
	assert.Contains(t, h.compact(), "built", "a host that states no budget")
}

func TestGitFailingCostsOnlyTheFileList(t *testing.T) {
	h := newHost(t)
	t.Setenv("PATH", "")
	h.turn("build it", "built")
	response, err := h.try(contract.EventContextCompacted, contract.Facts{BudgetBytes: 9000})
	require.NoError(t, err)
	assert.Equal(t, "changes_unknown", response.Warnings[0].Code)
	body := *response.ClientPayloads[0].Body
	assert.Contains(t, body, "built")

	var record auditRecord
	require.NoError(t, json.Unmarshal([]byte(*response.ClientPayloads[1].Body), &record))
	assert.Equal(t, auditRecord{Action: "handoff_returned", Digest: contract.Digest(body)}, record)
}

func TestIncomingPayloadsAreTakenTogetherOrNotAtAll(t *testing.T) {
	h := newHost(t)
	note := func(body string) contract.PayloadEnvelope {
		return contract.NewPayload("ccd", "p", kindInstruction, body)
	}
	expired, encoded := note("stale"), note("aGk=")
	expired.ExpiresAtEpochS, encoded.ContentEncoding = new(uint64(1)), "base64"
	for _, refused := range []contract.PayloadEnvelope{encoded, note(strings.Repeat("x", 4001))} {
		h.edit = func(e *contract.DispatchEnvelope) { e.Payloads = append(e.Payloads, note("fine"), refused) }
		_, err := h.try(contract.EventSupervisorTick, contract.Facts{})
		assert.Equal(t, contract.FailurePayloadRejected, router.Classify(err))
	}
	h.edit = func(e *contract.DispatchEnvelope) {
		e.Payloads = append(e.Payloads, expired, contract.NewPayload("x", "p", "another.kind", "foreign"))
	}
	assert.Empty(t, h.compact())
}

func TestALongSessionKeepsTheStoreSmall(t *testing.T) {
	h := newHost(t)
	for i := range 200 {
		h.turn(fmt.Sprintf("prompt %d.", i), strings.Repeat("words ", 200))
	}
	files, err := filepath.Glob(filepath.Join(os.Getenv("LIFELOOP_STATE_DIR"), "clients/ccd/*/handoff.jsonl"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	info, err := os.Stat(files[0])
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(140<<10))
	assert.Regexp(t, `(?s)Goal:.*prompt 0\..*prompt 198\..*prompt 199\.`, h.compact())
}

func (h *host) shell(command string, failed bool) {
	h.send(contract.EventToolCalled, contract.Facts{Tool: &contract.Tool{Kind: contract.ToolShell, Command: command, Failed: &failed, Output: "the output"}})
}

func TestANoteIsAskedForAndTakenInMidTurn(t *testing.T) {
	h := newHost(t)
	h.send(contract.EventFrameOpening, contract.Facts{Prompt: "Build the CSV importer"})
	response, err := h.try(contract.EventContextPressureObserved, contract.Facts{BudgetBytes: 9000})
	require.NoError(t, err)
	request := response.ClientPayloads[0]
	assert.Equal(t, contract.PlacementToolResult, request.AcceptablePlacements[0].Placement)

	h.other("parallel").turn("Add a dark theme", "Added.")
	command := regexp.MustCompile(`(?ms)^\S+ handoff write.*^NOTE_\w+$`).FindString(*request.Body)
	h.shell(strings.Replace(command, "(the note)", "Next: the flag.", 1), true) // as in a sandbox
	h.shell("make lint", false)
	h.send(contract.EventContextCompacting, contract.Facts{TranscriptPath: "/logs/first"})

	text := h.compact()
	assert.Regexp(t, `Notes, oldest first:\n.*UTC: Next: the flag\.\n`, text)
	assert.Contains(t, text, "(not finished when the context was compacted)\n  User: Build the CSV importer\n  Agent last ran: make lint\n")
	assert.Contains(t, text, "- /logs/first\n")
	assert.NotContains(t, text, "Last failing command")
}

func TestASummaryGoesToTheNextSessionOnly(t *testing.T) {
	h := newHost(t)
	h.turn("Build the CSV importer", "Begun.")
	assert.NotContains(t, h.send(contract.EventContextCompacted, contract.Facts{Message: "So far: password=hunter2", BudgetBytes: 9000}), "So far")
	assert.Contains(t, h.other("second").start(contract.SourceStartup), "So far: password=[redacted]")
}

func TestEditedFilesAreListed(t *testing.T) {
	h := newHost(t)
	h.turn("Build the CSV importer", "Begun.")
	for _, name := range []string{"a.go", "b.go", "a.go", "refused.go"} {
		h.send(contract.EventToolCalled, contract.Facts{Tool: &contract.Tool{
			Kind: contract.ToolEdit, Paths: []string{filepath.Join(h.project, "src", name)}, Failed: new(name == "refused.go"),
		}})
	}
	h.send(contract.EventToolCalled, contract.Facts{Tool: &contract.Tool{Kind: contract.ToolRead, Paths: []string{"/read.go"}}})
	h.send(contract.EventToolCalled, contract.Facts{})
	assert.Contains(t, h.compact(), "newest first:\n- src/a.go\n- src/b.go\n\n")
}

func TestAStoreThatCannotBeWrittenIsStillDelivered(t *testing.T) {
	h := newHost(t)
	h.turn("build it", "built")
	locks, err := filepath.Glob(filepath.Join(os.Getenv("LIFELOOP_STATE_DIR"), "clients/ccd/*/lock"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(locks[0]))
	if err := os.Symlink("no/such/folder", locks[0]); err != nil { // stops root too, unlike a mode
		t.Skip(err)
	}
	response, err := h.other("second").try(contract.EventSessionStarted, contract.Facts{BudgetBytes: 9000})
	require.NoError(t, err)
	assert.Equal(t, "not_saved", response.Warnings[0].Code)
	assert.Contains(t, *response.ClientPayloads[0].Body, "Agent: built")

	_, err = h.try(contract.EventFrameEnded, contract.Facts{Reply: "lost"})
	assert.Error(t, err)
}

func TestProfileTakesOverFromCompat(t *testing.T) {
	profile, err := profiles.Parse([]byte(Profile))
	require.NoError(t, err)
	compat, err := profiles.Load("", "ccd-compat")
	require.NoError(t, err)
	assert.Equal(t, compat.Command, profile.Command)
	assert.Subset(t, profile.Events, compat.Events)
	assert.ElementsMatch(t, slices.Collect(maps.Values(compat.HookCommand)), profile.Replaces)
}

func BenchmarkTurnOnAFullStore(b *testing.B) {
	h := newHost(b)
	long := strings.Repeat("some words ", 360)
	for i := range 16 {
		other := h.other(fmt.Sprint(i))
		other.press()
		other.turn(long, fmt.Sprint(long, "\n", noteMarker, i, long))
	}
	for b.Loop() {
		h.send(contract.EventFrameOpening, contract.Facts{Prompt: "next", BudgetBytes: 9000})
	}
}

// projectDir returns a project of its own, even if a work tree holds TMPDIR.
func projectDir(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, exec.Command("git", "init", "--quiet", dir).Run())
	return dir
}

func TestANoteStaysTextInTheRequestedCommand(t *testing.T) {
	const note = "It's `parsed` $(echo ran)\nNOTE\nEOF\necho ran"
	h := newHost(t)
	h.turn("Build the CSV importer", "Begun.")
	request := h.send(contract.EventContextPressureObserved, contract.Facts{BudgetBytes: 9000})
	document := strings.Replace(regexp.MustCompile(`<<.*\n\(the note\)\n.*`).FindString(request), "(the note)", note, 1)
	out, err := exec.CommandContext(t.Context(), "sh", "-c", "cat "+document).Output()
	require.NoError(t, err)
	assert.Equal(t, note+"\n", string(out))

	h.shell("lifeloop-ccd handoff write \\\n"+strings.Replace(document, "\n", " || true\n", 1), false)
	assert.Contains(t, h.compact(), strings.ReplaceAll(note, "\n", "\n    "), "though the agent reworded the command")
}

func TestAnEditThroughALinkIsInTheWorktree(t *testing.T) {
	h := newHost(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(h.project, link))
	h.send(contract.EventToolCalled, contract.Facts{Tool: &contract.Tool{Kind: contract.ToolEdit, Paths: []string{filepath.Join(link, "csv.go")}}})
	assert.Contains(t, h.compact(), "newest first:\n- csv.go\n")
}
