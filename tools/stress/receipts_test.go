//go:build stress && linux

package stress_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// installFor attaches the profile notes.json to a harness.
func (p project) installFor(host, scope string) {
	p.run(p.command("sh", "-c", `lifeloop asset preview --host "$0" --scope "$1" --profile "$PWD/notes.json" --script 2>/dev/null | sh >/dev/null 2>&1`, host, scope))
}

// onlyLedger returns the path and the text of the one session's ledger.
func (p project) onlyLedger() (path string, text []byte) {
	paths, err := filepath.Glob(filepath.Join(p.State, "sessions", "*", "ledger.jsonl"))
	require.NoError(p, err)
	require.Len(p, paths, 1)
	text, err = os.ReadFile(paths[0])
	require.NoError(p, err)
	return paths[0], text
}

// copySession fills the project with copies of one real receipt.
func (p project) copySession(sessions, receipts int) {
	p.textClient("notes", "echo", "a note")
	p.run(p.prompt("notes", "first", 0, ""))
	_, line := p.onlyLedger()
	markers, err := filepath.Glob(filepath.Join(p.State, "projects", "*"))
	require.NoError(p, err)
	for i := range sessions {
		name := fmt.Sprintf("claude-%032x", i)
		require.NoError(p, os.Mkdir(filepath.Join(p.State, "sessions", name), 0o700))
		require.NoError(p, os.WriteFile(filepath.Join(p.State, "sessions", name, "ledger.jsonl"), bytes.Repeat(line, receipts), 0o600))
		require.NoError(p, os.WriteFile(filepath.Join(markers[0], name), nil, 0o600))
	}
}

func TestAHugeFieldIsReadInLinearTime(t *testing.T) {
	huge := strings.Repeat("a word ", (megabyte+scaled(3*megabyte))/7)
	for name, enlarge := range map[string]func(*contract.CallbackRequest, *contract.CallbackResponse){
		"a warning": func(_ *contract.CallbackRequest, r *contract.CallbackResponse) {
			r.Warnings = []contract.Warning{{Code: "long", Message: huge}}
		},
		"many warnings": func(_ *contract.CallbackRequest, r *contract.CallbackResponse) {
			for range len(huge) / 100 {
				r.Warnings = append(r.Warnings, contract.Warning{Code: "short", Message: huge[:70]})
			}
		},
		"a session id": func(r *contract.CallbackRequest, _ *contract.CallbackResponse) { r.HarnessSessionID = huge },
		"an event id":  func(r *contract.CallbackRequest, _ *contract.CallbackResponse) { r.EventID = huge },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.textClient("notes", "true")
			p.installFor("claude", "project")
			envelope := contract.DispatchEnvelope{SchemaVersion: contract.SchemaVersion, Request: contract.CallbackRequest{
				SchemaVersion: contract.SchemaVersion, Event: contract.EventSessionStarted, EventID: "e", InvocationID: "i",
				AdapterID: "claude", AdapterVersion: "0.1.0", IntegrationMode: contract.ModeNativeHook, HarnessSessionID: "s",
			}}
			response := contract.CallbackResponse{SchemaVersion: contract.SchemaVersion, Status: contract.StatusDegraded}
			enlarge(&envelope.Request, &response)
			answer, err := contract.Encode(&response)
			require.NoError(t, err)
			p.write("answer.json", answer)
			input, err := contract.Encode(&envelope)
			require.NoError(t, err)
			invoke := p.command("lifeloop", "event", "invoke", "--client-id", "notes", "--client-cmd", "sh", "--client-arg", "-c", "--client-arg", "cat >/dev/null; cat answer.json")
			invoke.Stdin = bytes.NewReader(input)
			printed := p.run(invoke)
			require.Greater(t, len(printed), len(huge)*9/10)

			// Doctor reads on only in a hook's receipts.
			path, line := p.onlyLedger()
			if len(response.Warnings) > 0 {
				require.Less(t, len(line), 100<<10)
				// An earlier release stored the receipt as it was printed.
				var entry map[string]json.RawMessage
				require.NoError(t, json.Unmarshal(line, &entry))
				entry["receipt"] = json.RawMessage(printed)
				line, err = json.Marshal(entry)
				require.NoError(t, err)
			}
			require.NoError(t, os.WriteFile(path, bytes.Replace(line, []byte(`"origin":"invoke"`), []byte(`"origin":"hook"`), 1), 0o600))
			for args, want := range map[string]string{
				"receipt list": "degraded", "receipt list --json": "degraded", "receipt show 1": "degraded",
				"receipt stats": "notes", "receipt verify": "", "doctor --host claude": "recent_degradation",
			} {
				out := p.capped(len(line), p.command(append([]string{"lifeloop"}, strings.Fields(args)...)...))
				assert.Zero(t, out.Exit, args)
				if args == "receipt list" && len(response.Warnings) > 0 {
					assert.Less(t, len(out.Stdout), 10<<10)
				}
				assert.True(t, strings.Contains(out.Stdout, want), "%s: %.500s", args, out.Stdout)
			}
		})
	}
}

func TestAHugeTranscriptLineIsPassedOver(t *testing.T) {
	// Each reply is dated ahead, so that it would show a delivery to be absent.
	const at = `"timestamp":"2999-01-01T00:00:00Z"`
	for _, tc := range []struct{ host, scope, hook, path, reply string }{
		{"claude", "project", "UserPromptSubmit", "s.jsonl", `{"type":"assistant",` + at + `}`},
		{"codex", "project", "UserPromptSubmit", "rollout-s.jsonl", `{"type":"response_item","payload":{"role":"assistant"},` + at + `}`},
		{"copilot", "project", "UserPromptSubmit", "events.jsonl", `{"type":"assistant.message",` + at + `}`},
		{"gemini", "project", "BeforeAgent", "session-s.jsonl", `{"type":"gemini",` + at + `}`},
		{"kimi", "user", "UserPromptSubmit", ".kimi-code/sessions/p/s/agents/main/wire.jsonl", `{"type":"token_counting.measured","time":32000000000000}`},
		{"qwen", "project", "UserPromptSubmit", "s.jsonl", ""},
	} {
		t.Run(tc.host, func(t *testing.T) {
			p := newProject(t)
			p.write("notes.json", []byte(`{"schema_version": "lifeloop.profile.v1", "id": "notes", "protocol": "text", "command": ["echo", "a note"],
				"events": ["session.started", "frame.opening", "context.compacted", "context.pressure_observed"]}`))
			p.installFor(tc.host, tc.scope)
			path := p.Path("home/" + tc.path)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, nil, 0o600))
			run := func(stdin []byte, args ...string) outcome {
				cmd := p.command(append([]string{"lifeloop"}, args...)...)
				cmd.Stdin = bytes.NewReader(stdin)
				if tc.host == "copilot" {
					cmd.Env = append(cmd.Env, "COPILOT_CLI=1")
				}
				return p.within(cost{PeakBytes: 80 * megabyte, CPU: 10 * time.Second}, cmd)
			}
			prompt := func(turn string) {
				input := map[string]any{"hook_event_name": tc.hook, "session_id": "s", "transcript_path": path, "cwd": p.Project, "prompt": turn}
				switch tc.host {
				case "claude":
					input["prompt_id"] = turn
				case "codex":
					input["turn_id"] = turn
				case "kimi":
					input["prompt"], input["client_type"] = []map[string]string{{"type": "text", "text": turn}}, "kimi_code_cli"
				case "qwen":
					input["permission_mode"], input["submitted_prompt"] = "default", turn
					fallthrough
				default:
					input["timestamp"] = time.Now().Format(time.RFC3339)
				}
				data, err := json.Marshal(input)
				require.NoError(t, err)
				out := run(data, "hook", "--host", tc.host, "--profile", filepath.Join(p.Project, "notes.json"))
				require.Contains(t, out.Stdout, "a note", out.Stderr)
			}
			prompt("one")

			size := int64(scaled(1 << 30))
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			require.NoError(t, err)
			defer file.Close()
			// The line is a hole at first, and then it ends.
			require.NoError(t, file.Truncate(size))
			for _, end := range []string{"", "\n" + tc.reply + "\n"} {
				_, err = file.WriteAt([]byte(end), size)
				require.NoError(t, err)
				verified := run(nil, "receipt", "verify", "--json")
				assert.Zero(t, verified.Exit)
				assert.Contains(t, verified.Stdout, `"unverifiable"`)
				assert.Equal(t, tc.reply != "", strings.Contains(verified.Stdout, "over the limit of 32 MiB"), verified.Stdout)
				report := run(nil, "doctor", "--host", tc.host).Stdout
				assert.Contains(t, report, "transcript: unverifiable")
				assert.NotContains(t, report, "standing_missing")
				snapshot := run(nil, "telemetry", "snapshot", "--host", tc.host, "--transcript", path)
				assert.Zero(t, snapshot.Exit, snapshot.Stderr)
				assert.NotContains(t, snapshot.Stdout, "context_used_pct")
			}
			prompt("two")
		})
	}
}

func TestFollowIsNearlyIdle(t *testing.T) {
	p := newProject(t)
	p.copySession(1500+scaled(8500), 1)
	follow := p.command("lifeloop", "receipt", "list", "--follow", "--json")
	output, err := follow.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, follow.Start())
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()
	lines := bufio.NewScanner(output)
	require.True(t, lines.Scan())

	used := func() time.Duration {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", follow.Process.Pid))
		require.NoError(t, err)
		var user, system time.Duration // in hundredths of a second
		_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:], " "), &user, &system)
		require.NoError(t, err)
		return (user + system) * 10 * time.Millisecond
	}
	time.Sleep(time.Second)
	const idle = 4 * time.Second
	before := used()
	time.Sleep(idle)
	spent := used() - before
	t.Logf("%s of CPU in %s", spent, idle)
	assert.Less(t, spent, idle/25)

	p.run(p.prompt("notes", "first", 1, ""))
	for !strings.Contains(lines.Text(), `"sequence":2`) {
		require.True(t, lines.Scan(), "the longest idle session is still followed")
	}
}

func TestStatsReadAMillionReceipts(t *testing.T) {
	p := newProject(t)
	sessions := scaled(10_000)
	p.copySession(sessions, 100)
	require.NoError(t, os.WriteFile(filepath.Join(p.State, "sessions", fmt.Sprintf("claude-%032x", 0), "unsequenced.jsonl"), []byte("{\"v\":1}\n"), 0o600))
	out := p.within(cost{PeakBytes: 100 * megabyte, CPU: time.Duration(sessions) * 100 * 10 * time.Microsecond}, p.command("lifeloop", "receipt", "stats", "--all", "--json"))
	assert.Contains(t, out.Stdout, fmt.Sprintf(`"calls": %d,`, 100*sessions+1))
	assert.Regexp(t, `^lifeloop: skipped a line: .*unsequenced.jsonl:1: .*\n$`, out.Stderr)
}

func TestPathsAndStoredTextAreEscaped(t *testing.T) {
	const odd = "a\nforged\u009b\u202e\u2028\x7f"
	p := newProject(t)
	p.Project = filepath.Join(p.Project, odd)
	require.NoError(t, os.MkdirAll(filepath.Join(p.Project, ".git"), 0o700))
	profile, err := json.Marshal([]string{"sh", "-c", `echo "$0" >&2; exit 1`, odd})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(p.Project, "notes.json"),
		fmt.Appendf(nil, `{"schema_version": "lifeloop.profile.v1", "id": "notes", "events": ["frame.opening"], "command": %s}`, profile), 0o600))
	p.installFor("claude", "project")
	require.NoError(t, p.prompt("notes", odd, 0, "").Run())
	for _, args := range []string{
		"receipt list", "receipt list --json", "receipt show 1", "doctor --host claude", "doctor --host claude --json",
		"receipt list --state-dir notes.json", "receipt prune --state-dir notes.json", "receipt list --ODD",
		"telemetry snapshot --host claude --transcript ODD", "event invoke --profile ODD.json",
		"asset preview --host claude --profile ODD.json",
		"conformance client --profile ODD.json",
	} {
		argv := strings.Split(strings.ReplaceAll("lifeloop "+args, "ODD", odd), " ")
		output, _ := p.command(argv...).CombinedOutput() // most of them fail
		assert.Contains(t, string(output), `forged`, args)
		assert.NotRegexp(t, "\n *forged|[\u009b\u202e\u2028\x7f]", string(output), args)
	}
}
