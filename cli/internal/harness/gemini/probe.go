package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
)

const probeSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}
`

// Recipe returns the way to drive Gemini CLI with "gemini -p". That has no
// /compress and no /clear.
func Recipe() *probe.Recipe {
	return &probe.Recipe{
		Program: "gemini",
		Package: "@google/gemini-cli",
		Dialect: standin.Gemini(),
		// Numbered, because a compaction is known by its summary.
		Aside: func(request standin.Request) (standin.Reply, bool) {
			summary := fmt.Sprintf("<state_snapshot>Stand-in summary. (%d)</state_snapshot>", request.Number)
			return standin.Reply{Text: summary}, strings.HasSuffix(request.Path, ":generateContent")
		},
		Window:         1 << 20,
		PressureTokens: 450_000,
		Setup:          setup,
		Turn:           runTurn,
		Compact:        probe.CompactMidTurn(600_000),
		Shell: func(command string) standin.ToolCall {
			input, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
			return standin.ToolCall{Name: "run_shell_command", Input: input}
		},
		AddMCP: func(ctx context.Context, box *probe.Sandbox, server string, command []string) error {
			_, err := box.Run(ctx, box.Project, append([]string{"mcp", "add", "--scope", "user", server, command[0], "--"}, command[1:]...)...)
			return err
		},
		MCP: func(server, tool string, input json.RawMessage) standin.ToolCall {
			return standin.ToolCall{Name: "mcp_" + server + "_" + tool, Input: input}
		},
		Recording: probe.Recording{
			// The stub that a resume names is called after the current minute.
			Blank:   `\d{4}-\d\d-\d\dT\d\d-\d\d-[0-9a-f]{8}`,
			Excerpt: excerpt,
		},
	}
}

// setup trusts the project at once, as Gemini CLI does not start otherwise.
func setup(box *probe.Sandbox) error {
	box.Setenv("GEMINI_API_KEY="+probe.Key, "GOOGLE_GEMINI_BASE_URL="+box.Model.URL, "GEMINI_CLI_NO_RELAUNCH=1")
	rules, _ := json.Marshal(map[string]string{box.Project: "TRUST_FOLDER"}) // strings always encode
	return errors.Join(box.WriteFile(".gemini/settings.json", probeSettings), box.WriteFile(".gemini/trustedFolders.json", string(rules)))
}

func runTurn(ctx context.Context, box *probe.Sandbox, turn probe.Turn) (probe.Output, error) {
	args := []string{"--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt=" + turn.Prompt}
	if turn.Resume {
		args = append(args, "--resume", "latest")
	}
	return box.Run(ctx, turn.Dir, args...)
}

// excerpt keeps token counts and the outline of each history. Of a history's
// texts it keeps only the two that mark a compaction.
func excerpt(line json.RawMessage) json.RawMessage {
	var r record
	switch {
	case json.Unmarshal(line, &r) != nil:
		return nil
	case r.Tokens != nil:
		return probe.Pick(line, "id", "type", "content", "model", "tokens")
	// A resume writes an empty history first, here only within the starting minute.
	case len(r.Set.Messages) <= 1:
		return nil
	}
	messages := r.Set.Messages
	summary := messages.summaryIndex()
	for i := range messages {
		if summary < 0 || i != summary && i != summary+1 {
			messages[i].Content = nil
		}
	}
	outline, _ := json.Marshal(r) // it was decoded from JSON
	return probe.Pick(outline, "$set")
}
