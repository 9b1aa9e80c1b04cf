//go:build stress && linux

// Package stress_test puts the built binaries under load and faults. It is
// seeded and bounded; -short runs a tenth of it.
package stress_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// hangGuard is far beyond any deadline of the product's.
const hangGuard = time.Minute

func TestMain(m *testing.M) {
	if figures := os.Getenv(meterVariable); figures != "" {
		meter(figures)
		return
	}
	bin, err := os.MkdirTemp("", "lifeloop-stress")
	if err == nil {
		err = scratch.Build(context.Background(), bin, "ccd", "fixity", "sprint")
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	if err := os.Setenv("PATH", bin+":"+os.Getenv("PATH")); err != nil {
		log.Print(err)
	}
	m.Run()
}

func scaled(full int) int {
	if testing.Short() {
		return full / 10
	}
	return full
}

// A project is a test's scratch space, with a space and an accent in its path.
type project struct {
	*testing.T
	*scratch.Space
}

func newProject(t *testing.T) project {
	parent := filepath.Join(t.TempDir(), "a folder é")
	require.NoError(t, os.Mkdir(parent, 0o700))
	space, err := scratch.New(t.Context(), parent, os.Getenv("PATH"))
	require.NoError(t, err)
	return project{t, space}
}

func (p project) write(name string, data []byte) { require.NoError(p, p.Write(name, string(data))) }

// textClient writes the profile id.json, for a client that is called at each prompt.
func (p project) textClient(id string, command ...string) {
	profile, err := json.Marshal(profiles.Profile{
		SchemaVersion: profiles.SchemaVersion, ID: id, Protocol: profiles.ProtocolText, Command: command,
		Events: []contract.Event{contract.EventFrameOpening}, TimeoutMS: 20_000,
	})
	require.NoError(p, err)
	p.write(id+".json", profile)
}

func (p project) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(p.Context(), hangGuard)
	p.Cleanup(cancel)
	return p.Command(ctx, argv[0], argv[1:]...)
}

func (p project) run(cmd *exec.Cmd) string {
	p.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(p, err, "%s: %s", cmd, &stderr)
	require.Empty(p, stderr.String(), "%s", cmd)
	return string(output)
}

func promptInput(session, turn, prompt string) []byte {
	input, _ := json.Marshal(map[string]string{"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt_id": turn, "prompt": prompt})
	return input
}

// prompt returns the hook call for one prompt.
func (p project) prompt(profile, session string, turn int, prompt string) *exec.Cmd {
	cmd := p.command("lifeloop", "hook", "--host", "claude", "--profile", profile+".json")
	// A file is ready at once, however starved this process is.
	input, err := os.CreateTemp(p.Project, "input")
	require.NoError(p, err)
	p.Cleanup(func() { input.Close() })
	_, err = input.WriteAt(promptInput(session, fmt.Sprint("turn-", turn), prompt), 0)
	require.NoError(p, err)
	cmd.Stdin = input
	return cmd
}

// receipts returns every receipt, and fails on a damaged line or a gap in a sequence.
func (p project) receipts() (all []contract.LifecycleReceipt) {
	p.Helper()
	last := map[string]uint64{}
	for line := range strings.Lines(p.run(p.command("lifeloop", "receipt", "list", "--all", "--json"))) {
		var receipt contract.LifecycleReceipt
		require.NoError(p, contract.Decode([]byte(line), &receipt))
		if receipt.Sequence != nil {
			last[receipt.HarnessSessionID]++
			require.Equal(p, last[receipt.HarnessSessionID], *receipt.Sequence)
		}
		all = append(all, receipt)
	}
	return all
}

// echoed returns the request that a "cat" client was given, from the hook's answer.
func echoed(answer []byte) (request contract.CallbackRequest, err error) {
	var output struct {
		Specific struct {
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	var rendered struct{ Payloads []struct{ Body string } }
	if json.Unmarshal(answer, &output) != nil || json.Unmarshal([]byte(output.Specific.Context), &rendered) != nil ||
		len(rendered.Payloads) != 1 || strings.ContainsAny(output.Specific.Context, "<>") {
		return request, fmt.Errorf("the answer is not one escaped payload: %s", answer)
	}
	var envelope contract.DispatchEnvelope
	err = contract.Decode([]byte(rendered.Payloads[0].Body), &envelope)
	return envelope.Request, err
}
