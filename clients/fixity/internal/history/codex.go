package history

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

type codexRecord struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Payload   struct {
		codexItem
		Cwd    string          `json:"cwd"`
		Source json.RawMessage `json:"source"`
		// Newer versions log each finished step as an item.
		Item codexItem `json:"item"`
	} `json:"payload"`
}

type codexItem struct {
	Type      string       `json:"type"`
	Message   string       `json:"message"`
	Content   blocks       `json:"content"`
	Name      string       `json:"name"`
	CallID    string       `json:"call_id"`
	Arguments string       `json:"arguments"`
	Output    blocks       `json:"output"`
	Command   codexCommand `json:"command"`
	ExitCode  *int         `json:"exit_code"`
}

// A codexCommand is logged as a line for the shell, or as the arguments that run one.
type codexCommand string

func (c *codexCommand) UnmarshalJSON(data []byte) error {
	var first [maxParts]string
	if json.Unmarshal(data, (*string)(c)) == nil || json.Unmarshal(data, &first) != nil {
		return nil //nolint:nilerr // a field of another shape stays empty
	}
	switch args := slices.DeleteFunc(first[:], func(arg string) bool { return arg == "" }); {
	case len(args) == 3 && (args[1] == "-c" || args[1] == "-lc"):
		*c = codexCommand(args[2])
	default:
		*c = codexCommand(strings.Join(args, " "))
	}
	return nil
}

func newCodexParser() parser {
	commands := map[string]codexCommand{} // of the calls that wait for their output
	return func(line []byte) record {
		var in codexRecord
		_ = json.Unmarshal(line, &in) // a record of another shape stays empty
		if in.Type == "session_meta" {
			return record{cwd: in.Payload.Cwd, subagent: bytes.Contains(in.Payload.Source, []byte(`"subagent"`))}
		}
		item := in.Payload.codexItem
		if item.Type == "item_completed" {
			item = in.Payload.Item
		}
		if command, answers := commands[item.CallID]; answers && len(item.Output) > 0 {
			delete(commands, item.CallID)
			item.Command, item.ExitCode = command, exitCodeIn(item.Output[0].Text)
		}
		r := record{at: in.Timestamp}
		switch {
		case item.Type == "user_message":
			r.steps = codexPrompt(blocks{{Text: item.Message}})
		case item.Type == "UserMessage":
			r.steps = codexPrompt(item.Content)
		case item.Name == "apply_patch" || item.Type == "FileChange":
			r.steps = []step{{}}
		case item.Command != "" && item.ExitCode != nil:
			r.steps = []step{{command: string(item.Command), failed: *item.ExitCode != 0}}
		case item.Type == "function_call":
			var arguments struct{ Cmd, Command codexCommand }
			if json.Unmarshal([]byte(item.Arguments), &arguments) == nil && arguments.Cmd+arguments.Command != "" {
				commands[item.CallID] = arguments.Cmd + arguments.Command
			}
		}
		return r
	}
}

func codexPrompt(content blocks) []step {
	prompt := content.typed()
	// An editor puts its open files first.
	if _, request, ok := strings.Cut(prompt, "## My request for Codex:"); ok {
		prompt = strings.TrimSpace(request)
	}
	if prompt == "" {
		return nil
	}
	return []step{{prompt: prompt}}
}

// exitCodeIn reads the code that Codex puts beside a command's output, or returns nil.
func exitCodeIn(output string) *int {
	var wrapped struct {
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}
	if json.Unmarshal([]byte(output), &wrapped) == nil {
		return wrapped.Metadata.ExitCode
	}
	header, _, _ := strings.Cut(output, "Output:")
	for line := range strings.Lines(header) {
		for _, label := range []string{"Exit code: ", "Process exited with code "} {
			if digits, ok := strings.CutPrefix(strings.TrimSpace(line), label); ok {
				if code, err := strconv.Atoi(digits); err == nil {
					return &code
				}
			}
		}
	}
	return nil
}
