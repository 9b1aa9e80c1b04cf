//go:build platforms && linux

// Package platforms_test runs the builds for other platforms under Wine and qemu.
// scripts/platforms.sh builds them, and isolates the tests.
package platforms_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

var builds = flag.String("builds", "", "the `folder` that holds windows/ and arm64/")

// hangGuard bounds each command.
const hangGuard = 90 * time.Second

// A project is a folder in which one platform's programs run.
type project struct {
	*testing.T
	dir string
	env []string
	// argv turns a command of that platform into one of this.
	argv func(command []string) []string
}

// try returns a command's stdout and stderr. They go to a file, since Wine hands a
// Linux pipe on to processes that on Windows would not hold it.
func (p project) try(stdin string, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(p.Context(), hangGuard)
	defer cancel()
	output, err := os.CreateTemp("", "output")
	if err != nil {
		return "", err
	}
	defer output.Close()
	argv := p.argv(command)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), output, output
	runErr := cmd.Run()
	printed, err := os.ReadFile(output.Name())
	if runErr != nil {
		err = fmt.Errorf("%s: %w: %s", command, runErr, printed)
	}
	return string(printed), err
}

func (p project) feed(stdin string, command ...string) string {
	p.Helper()
	output, err := p.try(stdin, command...)
	require.NoError(p, err)
	return output
}

func (p project) run(command ...string) string {
	p.Helper()
	return p.feed("", command...)
}

func (p project) write(name, text string) {
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

// client writes the profile c.json, for a text client that is called at each prompt.
func (p project) client(timeoutMS int, command ...string) {
	argv, err := json.Marshal(command)
	require.NoError(p, err)
	p.write("c.json", fmt.Sprintf(`{"schema_version": %q, "id": "c", "protocol": "text", "render": "plain",
		"events": ["frame.opening"], "timeout_ms": %d, "command": %s}`, profiles.SchemaVersion, timeoutMS, argv))
}

func start(session string) string {
	return fmt.Sprintf(`{"hook_event_name": "SessionStart", "session_id": %q, "source": "startup"}`, session)
}

func prompt(session, text string) string {
	return fmt.Sprintf(`{"hook_event_name": "UserPromptSubmit", "session_id": %q, "prompt_id": %q, "prompt": %[2]q}`, session, text)
}

func hookCommand(profile string) []string {
	return []string{"lifeloop", "hook", "--host", "claude", "--profile", profile + ".json"}
}

// hook returns the context that a hook call gives the model.
func (p project) hook(profile, input string) string {
	p.Helper()
	output := p.feed(input, hookCommand(profile)...)
	var answer struct {
		Specific struct {
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	if output != "" {
		require.NoError(p, json.Unmarshal([]byte(output), &answer), output)
	}
	return answer.Specific.Context
}

func (p project) receipts(event contract.Event) (all []contract.LifecycleReceipt) {
	p.Helper()
	for line := range strings.Lines(p.run("lifeloop", "receipt", "list", "--all", "--json")) {
		var receipt contract.LifecycleReceipt
		require.NoError(p, contract.Decode([]byte(line), &receipt))
		if receipt.Event == event {
			all = append(all, receipt)
		}
	}
	return all
}

// onBoth runs a test on each platform.
func onBoth(t *testing.T, test func(p project)) {
	t.Run("windows", func(t *testing.T) { test(onWindows(t)) })
	t.Run("arm64", func(t *testing.T) { test(onARM(t)) })
}

func TestConformance(t *testing.T) {
	onBoth(t, func(p project) { assert.NotEmpty(p, p.run("lifeloop", "conformance", "run")) })
}

func TestFirstUse(t *testing.T) {
	onBoth(t, func(p project) {
		p.write("NOTES.md", "\xff\xfeC\x00a\x00f\x00\xe9\x00\r\x00\n\x00")
		p.write("notes.json", `{"schema_version": "lifeloop.profile.v1", "id": "notes", "file": "NOTES.md"}`)
		assert.Contains(p, p.run("lifeloop", "asset", "preview", "--host", "claude", "--host", "codex", "--profile", "notes.json", "--diff"), "notes.json")
		assert.Contains(p, p.hook("notes", start("s")), `"body":"Café\n"`)
		receipts := p.receipts(contract.EventSessionStarted)
		require.Len(p, receipts, 1)
		assert.Equal(p, contract.StatusDelivered, receipts[0].Status)
	})
}

func TestFixity(t *testing.T) {
	onBoth(t, func(p project) {
		p.write("fixity.json", p.run("lifeloop-fixity", "profile"))
		p.run("lifeloop-fixity", "add", "Keep answers short")
		p.run("lifeloop-fixity", "add", "Écris en français")
		given := p.hook("fixity", start("s"))
		assert.Contains(p, given, "Keep answers short")
		assert.Contains(p, given, "Écris en français")
	})
}
