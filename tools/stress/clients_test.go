//go:build stress && linux

package stress_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

func TestClientsDeliverWhatTheyCanRead(t *testing.T) {
	for name, fault := range map[string]struct{ cause, mend string }{
		"no space left":         {`cat /dev/zero > "$LIFELOOP_STATE_DIR/filler" || true`, `rm "$LIFELOOP_STATE_DIR/filler"`},
		"read-only file system": {`mount -o remount,ro,bind "$LIFELOOP_STATE_DIR"`, `mount -o remount,rw,bind "$LIFELOOP_STATE_DIR"`},
	} {
		t.Run(name, func(t *testing.T) {
			output := newProject(t).onSmallDisk(`
				mount -t tmpfs -o size=1m,mode=700 none "$LIFELOOP_STATE_DIR"
				for client in ccd fixity sprint; do lifeloop-$client profile > $client.json; done
				lifeloop-ccd handoff write 'kept by ccd'
				lifeloop-fixity add 'Say kept by fixity'
				lifeloop-sprint start 'kept by sprint' --check true
				lifeloop-sprint inbox add 'Mind the gap'
				session() {
					for client in ccd fixity sprint; do
						for hook in SessionStart UserPromptSubmit Stop; do
							printf '\n%s %s %s: ' $1 $client $hook
							echo '{"hook_event_name": "'$hook'", "session_id": "'$1'", "source": "startup", "prompt_id": "1", "prompt": "Go"}' |
								lifeloop hook --host claude --profile $client.json
						done
					done
				}
				` + fault.cause + `
				session during
				` + fault.mend + `
				session after`)
			for _, client := range []string{"ccd", "fixity", "sprint"} {
				assert.Regexp(t, fmt.Sprintf(`during %s SessionStart: .*kept by %[1]s.*systemMessage.*%s`, client, name), output)
				assert.Regexp(t, fmt.Sprintf(`after %s SessionStart: .*kept by %[1]s`, client), output)
			}
			assert.Regexp(t, `during sprint UserPromptSubmit: .*Mind the gap`, output)
			assert.NotContains(t, output, "damaged")
		})
	}
}

// envelope returns the request for an event, as Lifeloop would send it.
func (p project) envelope(event contract.Event, facts contract.Facts, payloads ...contract.PayloadEnvelope) []byte {
	facts.ProjectDir = p.Project
	metadata, err := json.Marshal(facts)
	require.NoError(p, err)
	data, err := contract.Encode(&contract.DispatchEnvelope{SchemaVersion: string(contract.WireV04), Payloads: payloads, Request: contract.CallbackRequest{
		SchemaVersion: string(contract.WireV04), Event: event, EventID: fmt.Sprint(time.Now().UnixNano()), InvocationID: "i", HarnessSessionID: "s",
		AdapterID: "claude", AdapterVersion: "1", IntegrationMode: "native_hook", Metadata: metadata,
		FrameContext: &contract.FrameContext{FrameID: "f", FrameClass: contract.FrameTopLevel},
	}})
	require.NoError(p, err)
	return data
}

func (p project) startSprint() {
	p.run(p.command("sh", "-c", "lifeloop-sprint start Task --check false --protect tests 2>&1"))
}

func TestClientsCostOnTheLargestRequests(t *testing.T) {
	size := scaled(15 * megabyte)
	many := func(text string) string { return strings.Repeat(text, size/len(text)) }
	failed := true
	shell := func(command string) *contract.Tool {
		return &contract.Tool{ID: "t", Name: "Bash", Kind: contract.ToolShell, Command: command, Failed: &failed}
	}
	for name, tool := range map[string]func(root string) *contract.Tool{
		"steps":    func(string) *contract.Tool { return shell(many("a b;")) },
		"secrets":  func(string) *contract.Tool { return shell(many("mysql -pa1 token=b2c3d4e5 ")) },
		"controls": func(string) *contract.Tool { return shell(many("\x7f")) },
		"edit": func(root string) *contract.Tool {
			path := filepath.Join(root, "file")
			return &contract.Tool{ID: "t", Name: "Write", Kind: contract.ToolEdit, Paths: []string{path}, Edits: []contract.Edit{{Path: path, New: many("text ")}}}
		},
		"lines": func(string) *contract.Tool { return shell(many("go vet ./a/b\r\n")[:size*3/4]) },
		"paths": func(string) *contract.Tool {
			return &contract.Tool{ID: "t", Name: "apply_patch", Kind: contract.ToolEdit, Paths: strings.Fields(many("/a/long/way/to/one/of/many/files ")[:size*3/4])}
		},
		"path": func(string) *contract.Tool {
			return &contract.Tool{ID: "t", Name: "Write", Kind: contract.ToolEdit, Paths: []string{many("/a")}}
		},
		"payload": nil,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.startSprint()
			for client, event := range map[string]contract.Event{"ccd": contract.EventToolCalled, "fixity": contract.EventToolCalled, "sprint": contract.EventToolCalling} {
				var input []byte
				if tool != nil {
					input = p.envelope(event, contract.Facts{Tool: tool(p.Project)})
				} else {
					kind := map[string]string{"ccd": "instruction_frame", "fixity": "fixity.experience", "sprint": "note"}[client]
					input = p.envelope(contract.EventFrameOpening, contract.Facts{}, contract.NewPayload("c", "p", kind, many("text "), contract.PlacementPrePromptFrame))
				}
				cmd := p.command("lifeloop-"+client, "callback")
				cmd.Stdin = bytes.NewReader(input)
				out := p.capped(len(input), cmd)
				assert.Zero(t, out.Exit)
				assert.NotRegexp(t, "invalid_request|internal_error", out.Stdout)
			}
		})
	}
}

func TestFixityImportsPastHugeLines(t *testing.T) {
	const size = 7 * megabyte
	for name, content := range map[string]string{
		"blocks":    "[" + strings.Repeat("{},", size/3) + "{}]",
		"nesting":   strings.Repeat(`[{"content":`, 4000) + `"` + strings.Repeat("x", size) + `"` + strings.Repeat("}]", 4000),
		"sentences": `"` + strings.Repeat("Never use tabs. ", size/16) + `"`,
		"too long":  `"` + strings.Repeat("x", 3*size) + `"`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			const rule = `"Always run the linter before you commit."`
			claude := fmt.Sprintf(`{"type":"user","cwd":%q,"message":{"content":%%s}}`+"\n", p.Project)
			p.write("logs/projects/p/a.jsonl", fmt.Appendf(nil, claude+claude, content, rule))
			p.write("logs/sessions/b.jsonl", fmt.Appendf(nil, `{"type":"session_meta","payload":{"cwd":%q}}`+"\n"+`{"payload":{"type":"UserMessage","content":%s}}`+"\n", p.Project, content))
			cmd := p.command("lifeloop-fixity", "import")
			cmd.Env = append(cmd.Environ(), "CLAUDE_CONFIG_DIR=logs", "CODEX_HOME=logs")
			out := p.capped(len(content), cmd)
			assert.Contains(t, out.Stdout, "linter")
			assert.Contains(t, out.Stderr, "Sessions read: 2.")
		})
	}
}

func TestALargeFileIsReadOnceInASprint(t *testing.T) {
	p := newProject(t)
	p.startSprint()
	data := make([]byte, scaled(200*megabyte))
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	p.write("large", data)
	p.run(p.command("touch", "-d", "1 minute ago", "large")) // git reads a file of this second again
	for _, limit := range []cost{{PeakBytes: int64(len(data)) + 30*megabyte, CPU: 4 * time.Second}, {PeakBytes: 30 * megabyte, CPU: time.Second}} {
		left := uint64(1)
		cmd := p.command("lifeloop-sprint", "callback")
		cmd.Stdin = bytes.NewReader(p.envelope(contract.EventFrameEnding, contract.Facts{ContinuesLeft: &left}))
		assert.Contains(t, p.within(limit, cmd).Stdout, "The sprint is not done")
	}
}
