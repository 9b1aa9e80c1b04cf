//go:build release

package releasecheck

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

// A project is a user's, with the installed programs and a stand-in for Claude Code.
type project struct {
	space *scratch.Space
	t     *testing.T
}

func newProject(t *testing.T, bin string) project {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	space, err := scratch.New(t.Context(), t.TempDir(), bin, filepath.Dir(git), "/usr/bin", "/bin")
	require.NoError(t, err)
	space.Env = append(space.Env, "CLAUDE_PROJECT_DIR="+space.Project)
	return project{space, t}
}

func (p project) write(name, text string) { require.NoError(p.t, p.space.Write(name, text)) }

func (p project) sh(script string) string {
	output, err := p.space.Run(p.t.Context(), "", "sh", "-ec", script)
	require.NoError(p.t, err)
	return output
}

func (p project) attach(profile string) {
	p.sh("lifeloop asset preview --host claude --profile " + shellquote.Join(profile) + " --script | sh")
}

// call runs the installed lines of a hook as Claude Code does, and returns their answers.
func (p project) call(session, hook, field, value string) string {
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.sh("cat .claude/settings.json")), &settings))
	input, err := json.Marshal(map[string]string{"session_id": session, "hook_event_name": hook, "cwd": p.space.Project, field: value})
	require.NoError(p.t, err)
	var answers string
	for _, group := range settings.Hooks[hook] {
		for _, entry := range group.Hooks {
			answer, err := p.space.Run(p.t.Context(), string(input), "sh", "-c", entry.Command)
			require.NoError(p.t, err)
			answers += answer
		}
	}
	return answers
}

// assertDelivered starts a session, in which each client must deliver its text.
func (p project) assertDelivered(texts map[string]string) {
	answers := p.call("last", "SessionStart", "source", "startup")
	receipts := p.sh("lifeloop receipt list --all --json")
	var delivered []string
	for line := range strings.Lines(receipts) {
		var receipt contract.LifecycleReceipt
		require.NoError(p.t, json.Unmarshal([]byte(line), &receipt))
		if receipt.Event == contract.EventSessionStarted && receipt.Status == contract.StatusDelivered {
			delivered = append(delivered, receipt.ClientID)
		}
	}
	for client, text := range texts {
		require.NotEmpty(p.t, text, client)
		assert.Contains(p.t, answers, text, client)
		assert.Contains(p.t, delivered, client, receipts)
	}
}
