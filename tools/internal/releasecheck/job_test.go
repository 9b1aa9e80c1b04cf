//go:build release

package releasecheck

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// runMainJob is a first use of the programs in bin. It installs a notes profile
// and each client, and runs the installed lines as Claude Code does at a start.
func runMainJob(t *testing.T, bin string) {
	const note = "Releases go out on Tuesdays."
	box, err := scratch.New(t.Context(), t.TempDir(), bin, os.Getenv("PATH"))
	require.NoError(t, err)
	sh := func(input, line string) string {
		output, err := box.Run(t.Context(), input, "sh", "-c", line)
		require.NoError(t, err)
		return output
	}
	box.Env = append(box.Env, "CLAUDE_PROJECT_DIR="+box.Project)
	require.NoError(t, box.Write("NOTES.md", note))
	require.NoError(t, box.Write("notes.json", `{"schema_version": "lifeloop.profile.v1", "id": "notes", "protocol": "text",
		"command": ["cat", "NOTES.md"], "events": ["session.started"], "timeout_ms": 60000}`))
	clients := []string{"notes"}
	for program := range programs {
		if client, ok := strings.CutPrefix(program, "lifeloop-"); ok {
			sh("", program+" profile > "+client+".json")
			clients = append(clients, client)
		}
	}
	for _, client := range clients {
		sh("", "lifeloop asset preview --host claude --profile "+client+".json --script | sh")
	}
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	require.NoError(t, json.Unmarshal([]byte(sh("", "cat .claude/settings.json")), &settings))
	start := fmt.Sprintf(`{"session_id": "s", "hook_event_name": "SessionStart", "source": "startup", "cwd": %q}`, box.Project)
	var answers string
	for _, group := range settings.Hooks["SessionStart"] {
		for _, entry := range group.Hooks {
			answers += sh(start, entry.Command)
		}
	}
	var receipts []contract.LifecycleReceipt
	for line := range strings.Lines(sh("", "lifeloop receipt list --all --json")) {
		var receipt contract.LifecycleReceipt
		require.NoError(t, json.Unmarshal([]byte(line), &receipt))
		receipts = append(receipts, receipt)
	}

	require.Contains(t, answers, note)
	for _, client := range clients {
		require.True(t, slices.ContainsFunc(receipts, func(r contract.LifecycleReceipt) bool {
			return r.ClientID == client && (r.Status == contract.StatusDelivered || client != "notes" && r.Status == contract.StatusObserved)
		}), "%s has no good receipt in %+v", client, receipts)
	}
}

// reportedVersion returns the version that an installed program prints, with a v.
func reportedVersion(t *testing.T, program string) string {
	words := strings.Fields(run(t, t.TempDir(), nil, program, "version"))
	require.GreaterOrEqual(t, len(words), 2)
	return "v" + words[1]
}
