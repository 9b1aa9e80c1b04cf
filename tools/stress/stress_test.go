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
	"github.com/lifeloop-dev/lifeloop/tools/internal/binaries"
)

// hangGuard is far beyond any deadline of the product's.
const hangGuard = time.Minute

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "lifeloop-stress")
	if err == nil {
		err = binaries.Build(context.Background(), bin, "ccd", "fixity")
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

// A project is a folder with a state folder of its own.
type project struct {
	*testing.T
	dir, state string
}

func newProject(t *testing.T) project {
	parent := t.TempDir()
	p := project{t, filepath.Join(parent, "a project é"), filepath.Join(parent, "state")}
	require.NoError(t, os.Mkdir(p.dir, 0o700))
	return p
}

func (p project) write(name string, data []byte) {
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), data, 0o600))
}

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
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(filepath.Dir(p.dir), "home"), "LIFELOOP_STATE_DIR=" + p.state}
	return cmd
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
	input, err := os.CreateTemp(p.dir, "input")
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
