package pi

import (
	"encoding/json"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func toolNames() harness.ToolNames {
	return harness.ToolNames{
		contract.ToolShell:  {"bash", "powershell"},
		contract.ToolEdit:   {"edit", "write"},
		contract.ToolRead:   {"read"},
		contract.ToolSearch: {"grep", "find", "ls"},
		contract.ToolMCP:    {"mcp__*"},
		contract.ToolWeb:    {},
		contract.ToolAgent:  {},
	}
}

// likeness has no counterpart for edit, which makes several changes as a patch does.
func likeness() harness.Likeness {
	file := map[string]string{"path": "file_path"}
	return harness.Likeness{MCPPrefix: "mcp__", Tools: map[string]harness.Counterpart{
		"write": {Name: "Write", Keys: file},
		"read":  {Name: "Read", Keys: file},
		"grep":  {Name: "Grep"},
		"find":  {Name: "Glob"},
	}}
}

func (in *input) toolSignal(kind session.Kind, getenv func(string) string) session.Signal {
	signal := in.ToolSignal(kind, toolNames())
	tool := signal.Tool
	fields := harness.ReadToolInput(tool.Input)
	text := func(from harness.ToolInput, key string) string {
		value, ok := from.Text(key)
		signal.Garbled = signal.Garbled || !ok
		return value
	}
	path := func() string { return harness.ExpandPath(text(fields, "path"), harness.Home(getenv)) }
	switch tool.Name {
	case "bash", "powershell":
		tool.Command = text(fields, "command")
	case "read":
		tool.Paths = []string{harness.Absolute(in.Cwd, path())}
	case "write":
		harness.SetEdits(tool, in.Cwd, contract.Edit{Path: path(), New: text(fields, "content")})
	case "edit":
		var edits []harness.ToolInput
		signal.Garbled = json.Unmarshal(fields["edits"], &edits) != nil || len(edits) == 0
		for _, edit := range edits {
			harness.SetEdits(tool, in.Cwd, contract.Edit{Path: path(), Old: text(edit, "oldText"), New: text(edit, "newText")})
		}
	}
	return signal
}
