package claude

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
)

// Recipe returns the way to drive Claude Code with "claude -p", which has no
// trust step. It runs the default model: claude-opus-5-5 gets a frame's text after
// the prompt, whereas claude-sonnet-4-5 gets it before.
func Recipe() *probe.Recipe {
	return &probe.Recipe{
		Program: "claude",
		Package: "@anthropic-ai/claude-code",
		Dialect: standin.Messages(),
		Aside: func(request standin.Request) (standin.Reply, bool) {
			return standin.Reply{Text: "<summary>Stand-in summary.</summary>"}, request.Contains("<summary>") && request.Contains("detailed summary of")
		},
		Window:         1_000_000,
		PressureTokens: 330_000,
		Setup: func(box *probe.Sandbox) error {
			box.Setenv("ANTHROPIC_API_KEY="+probe.Key, "ANTHROPIC_BASE_URL="+box.Model.URL,
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
			return nil
		},
		Turn:   runTurn,
		Asking: runTurn,
		Compact: func(ctx context.Context, box *probe.Sandbox, dir string) (probe.Output, error) {
			return runTurn(ctx, box, probe.Turn{Prompt: "/compact", Dir: dir, Resume: true})
		},
		Reset: func(ctx context.Context, box *probe.Sandbox, dir string) (probe.Output, error) {
			return runTurn(ctx, box, probe.Turn{Prompt: "/clear", Dir: dir, Resume: true})
		},
		Shell: func(command string) standin.ToolCall {
			return standin.Call("Bash", map[string]string{"command": command})
		},
		Write: func(path, text string) standin.ToolCall {
			return standin.Call("Write", map[string]string{"file_path": path, "content": text})
		},
		AddMCP: addMCP,
		MCP: func(server, tool string, input json.RawMessage) standin.ToolCall {
			return standin.ToolCall{Name: "mcp__" + server + "__" + tool, Input: input}
		},
		Recording: probe.Recording{
			Omit:    []string{"seconds_since_last_response", "estimated_cache_write_usd", "context_tokens", "agent_transcript_path", "duration_ms"},
			IDs:     `\ba[0-9a-f]{16}\b`,
			Excerpt: excerpt,
			Settle:  500 * time.Millisecond,
		},
	}
}

// runTurn gives the replies as standard output, and the notices of hooks as
// standard error, since "claude -p" prints those only in its event stream.
func runTurn(ctx context.Context, box *probe.Sandbox, turn probe.Turn) (probe.Output, error) {
	args := []string{"-p", turn.Prompt, "--output-format", "stream-json", "--verbose"}
	if turn.Asks {
		args = append(args, "--permission-mode=default")
	} else {
		// With no one to prompt, a hook's ask would look like a denial.
		args = append(args, "--allowedTools="+allowedTools(box), "--permission-prompt-tool=stdio")
	}
	if turn.Resume {
		args = append(args, "--resume", box.Session)
	}
	out, err := box.Run(ctx, turn.Dir, args...)
	shown := probe.Output{Stderr: out.Stderr}
	for line := range strings.Lines(out.Stdout) {
		var event struct {
			Type, Subtype, Result, Content string
			SessionID                      string `json:"session_id"`
		}
		if json.Unmarshal([]byte(line), &event) != nil {
			continue
		}
		if event.Type == "result" {
			box.Session = event.SessionID
			shown.Stdout += event.Result + "\n"
		} else if event.Type == "system" && event.Subtype == "informational" {
			shown.Stderr += event.Content + "\n"
		}
	}
	if err == nil && shown.Stdout == "" {
		err = errors.New("claude printed no result")
	}
	return shown, err
}

// allowedTools names the shell, Write and the MCP servers that were added.
func allowedTools(box *probe.Sandbox) string {
	var config struct{ MCPServers map[string]json.RawMessage }
	data, _ := os.ReadFile(filepath.Join(box.Home, ".claude.json"))
	_ = json.Unmarshal(data, &config) // with no file there are no servers
	tools := "Bash,Write"
	for server := range config.MCPServers {
		tools += ",mcp__" + server
	}
	return tools
}

func addMCP(ctx context.Context, box *probe.Sandbox, server string, command []string) error {
	_, err := box.Run(ctx, box.Project, append([]string{"mcp", "add", "--scope", "user", server, "--"}, command...)...)
	return err
}

// excerpt leaves out the links between messages. A recording is replayed for
// other clients, whose texts its history would show to be missing.
func excerpt(record json.RawMessage) json.RawMessage {
	var kind struct{ Type, Subtype string }
	if json.Unmarshal(record, &kind) != nil || kind.Type != "assistant" && kind.Subtype != "compact_boundary" {
		return nil
	}
	return probe.Pick(record, "type", "subtype", "isSidechain", "isApiErrorMessage", "requestedModel", "version",
		"message.id", "message.model", "message.content.type", "message.content.id", "message.content.text", "message.stop_reason",
		"message.usage.input_tokens", "message.usage.cache_creation_input_tokens",
		"message.usage.cache_read_input_tokens", "message.usage.output_tokens", "compactMetadata.trigger")
}
