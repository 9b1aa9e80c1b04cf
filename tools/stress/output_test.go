//go:build stress && linux

package stress_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// printers are the ways in which a client's text comes in, as the profile of a
// client that runs client.sh, or gives the file "output".
var printers = map[string]string{
	"text":     `"protocol": "text", "command": ["bash", "client.sh"], "events": ["frame.opening"]`,
	"plain":    `"protocol": "text", "command": ["bash", "client.sh"], "events": ["frame.opening"], "render": "plain", "wire": "lifeloop.v0.4"`,
	"callback": `"command": ["bash", "client.sh"], "events": ["frame.opening"], "wire": "lifeloop.v0.4"`,
	"file":     `"file": "output", "events": ["frame.opening"]`,
	"claude":   `"protocol": "claude", "hooks": "hooks.json"`,
}

func newPrinter(t *testing.T, kind, script string) project {
	p := newProject(t)
	p.write("c.json", fmt.Appendf(nil, `{"schema_version": "lifeloop.profile.v1", "id": "c", "timeout_ms": 20000, %s}`, printers[kind]))
	p.write("hooks.json", []byte(`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "exec bash client.sh"}]}]}}`))
	p.write("client.sh", []byte(script))
	return p
}

// warnings returns those of every receipt, as JSON.
func (p project) warnings() string {
	var all []contract.Warning
	for _, receipt := range p.receipts() {
		all = append(all, receipt.Warnings...)
	}
	text, err := json.Marshal(all)
	require.NoError(p, err)
	return string(text)
}

func TestAFloodOfOutputIsRefusedCheaply(t *testing.T) {
	const size = 16_000_000
	angles, nuls := strings.Repeat("<", size), strings.Repeat("\x00", size)
	const tooLarge, notText = "payload_too_large", "has a NUL"
	for _, tc := range []struct{ kind, name, output, want string }{
		{"text", "angles", angles, tooLarge},
		{"text", "nuls", nuls, notText},
		{"text", "utf16", "\xff\xfe" + strings.Repeat("<", size), tooLarge},
		{"plain", "angles", angles, tooLarge},
		{"file", "angles", angles, tooLarge},
		{"file", "lines", strings.Repeat("<<\r\n", size/4), tooLarge},
		{"file", "nuls", nuls, notText},
		{"callback", "angles", angles, "not a response"},
		{"callback", "nuls", nuls, notText},
		{"callback", "context", `{"context": "` + angles + `"}`, tooLarge},
		{"callback", "escaped", `{"context": "\n` + angles + `"}`, tooLarge},
		{"callback", "escaped nuls", `{"context": "` + strings.Repeat(`\u0000`, size/6) + `"}`, tooLarge},
		{"callback", "notice", `{"notice": "` + angles + `"}`, tooLarge},
		{"claude", "angles", angles, "context_cut"},
		{"claude", "nuls", nuls, notText},
		{"claude", "context", `{"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "\n` + angles + `"}}`, "context_cut"},
	} {
		t.Run(tc.kind+"/"+tc.name, func(t *testing.T) {
			p := newPrinter(t, tc.kind, "exec cat output")
			p.write("output", []byte(tc.output))
			out := p.capped(size, underAddressLimit(p.prompt("c", "s", 1, "go")))
			assert.Zero(t, out.Exit, "%.500s", out.Stderr)
			assert.Less(t, len(out.Stdout), 100_000)
			assert.Contains(t, p.warnings(), tc.want)
		})
	}
}

// underAddressLimit leaves a command little more than the Go runtime reserves.
func underAddressLimit(cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -v 1000000; exec "$@"`, "sh", cmd.Path}, cmd.Args[1:]...)
	return cmd
}

func TestOutputThroughATeeIsDelivered(t *testing.T) {
	const atOnce = 10
	for _, kind := range []string{"text", "claude"} {
		p := newPrinter(t, kind, "exec > >(tee -a log); echo through the tee")
		for round := range scaled(100) / atOnce {
			var calls sync.WaitGroup
			for i := range atOnce {
				cmd := p.prompt("c", fmt.Sprint("session-", i), round, "go")
				calls.Go(func() {
					answer, err := cmd.Output()
					assert.NoError(t, err)
					assert.Contains(t, string(answer), "through the tee", kind)
				})
			}
			calls.Wait()
		}
	}
}

func TestOutputThatStaysOpenGetsAWarning(t *testing.T) {
	for _, kind := range []string{"text", "claude"} {
		// The descendant ends when its stdout has no reader, and so outlasts the call.
		p := newPrinter(t, kind, "echo early; while sleep 0.1; do echo; done &")
		assert.Contains(t, p.run(p.prompt("c", "s", 1, "go")), "early")
		assert.Contains(t, p.warnings(), "output_left_open")
	}
}
