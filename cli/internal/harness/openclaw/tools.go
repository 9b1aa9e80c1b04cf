package openclaw

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// toolNames lists no MCP tool, since their names start only with their server's.
func toolNames() harness.ToolNames {
	return harness.ToolNames{
		contract.ToolShell:  {"exec", "process", "terminal"},
		contract.ToolEdit:   {"edit", "write", "apply_patch"},
		contract.ToolRead:   {"read"},
		contract.ToolSearch: {"grep", "find", "ls", "memory_search"},
		contract.ToolWeb:    {"web_fetch", "web_search", "x_search", "browser"},
		contract.ToolAgent:  {"sessions_spawn"},
	}
}

// toolSignal returns the signal of a hook that is about a tool call.
func (in *input) toolSignal(kind session.Kind, getenv func(string) string) session.Signal {
	signal := in.ToolSignal(kind, toolNames())
	tool := signal.Tool
	tool.OutputTruncated = strings.HasSuffix(tool.Output, "\n…(truncated)…")
	switch {
	case in.ToolKind == "code_mode_exec": // a script, whose own calls are reported one by one
		tool.Kind = contract.ToolOther
	case tool.Kind == contract.ToolOther && strings.Contains(tool.Name, "__"):
		tool.Kind = contract.ToolMCP
	case tool.Kind == contract.ToolShell:
		signal.Garbled, signal.Typed = !describeShell(tool), tool.Name != "exec"
	case tool.Kind == contract.ToolEdit, tool.Kind == contract.ToolRead:
		signal.Garbled = !describeFiles(tool, func(path string) string { return resolve(path, in.Cwd, getenv) })
	}
	return signal
}

// describeShell fills in the command, and reports whether it could. Text that is
// typed into a running process counts as one, since that may be a shell.
func describeShell(tool *contract.Tool) (ok bool) {
	in := harness.ReadToolInput(tool.Input)
	action, _ := in.Text("action")
	switch action = strings.TrimSpace(action); {
	case tool.Name == "exec":
		tool.Command, ok = in.Text("command")
	case action == "write", action == "input":
		tool.Command, ok = in.Text("data")
		ok = ok || in["data"] == nil // which only closes the process's input
	case action == "paste":
		tool.Command, ok = in.Text("text")
	case action == "send-keys":
		tool.Command, ok = keystrokes(in)
	default:
		tool.Kind, ok = contract.ToolOther, true
	}
	return ok
}

// describeFiles fills in the paths and the edits, and reports whether it could.
func describeFiles(tool *contract.Tool, absolute func(string) string) bool {
	in := harness.ReadToolInput(tool.Input)
	if path, _ := in.Text("path"); tool.Name == "read" && path != "" {
		tool.Paths = []string{absolute(path)}
		return true
	}
	edits := editsOf(tool.Name, in)
	if len(edits) == 0 || slices.ContainsFunc(edits, func(edit contract.Edit) bool { return edit.Path == "" }) {
		return false
	}
	for _, edit := range edits {
		edit.Path = absolute(edit.Path)
		harness.SetEdits(tool, "", edit)
	}
	return true
}

// editsOf returns none unless all are understood.
func editsOf(tool string, in harness.ToolInput) []contract.Edit {
	if patch, _ := in.Text("input"); tool == "apply_patch" {
		return harness.PatchEdits(patch)
	}
	path, _ := in.Text("path")
	if content, ok := in.Text("content"); tool == "write" && ok {
		return []contract.Edit{{Path: path, New: content}}
	}
	var replacements []harness.ToolInput
	if json.Unmarshal(in["edits"], &replacements) != nil {
		return nil
	}
	var edits []contract.Edit
	for _, replacement := range replacements {
		before, hasBefore := replacement.Text("oldText")
		after, hasAfter := replacement.Text("newText")
		if !hasBefore || !hasAfter {
			return nil
		}
		edits = append(edits, contract.Edit{Path: path, Old: before, New: after})
	}
	return edits
}

// resolve returns the file that OpenClaw takes a path to mean. It mends some
// slips of models, and takes a leading @ as a mention unless a file has that name.
func resolve(path, dir string, getenv func(string) string) string {
	if rest, ok := strings.CutSuffix(strings.TrimRight(path, ">"), "</arg_value"); ok && strings.HasSuffix(path, ">>") {
		path = rest
	}
	if strings.HasSuffix(strings.ToLower(path), "odex") {
		slip := regexp.MustCompile(`(?i)(\.(?:doc|ppt|xls))x?c?odex$`)
		path = slip.ReplaceAllStringFunc(path, func(found string) string { return strings.ToLower(found[:len(".doc")]) + "x" })
	}
	if rest, ok := strings.CutPrefix(path, "@"); ok {
		first, _, _ := strings.Cut(path, "/")
		if _, err := os.Lstat(filepath.Join(dir, first)); err != nil || first == "@" || first == "@~" {
			path = rest
		}
	}
	return harness.Absolute(dir, harness.ExpandPath(path, harness.Home(getenv)))
}
