package history

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"
)

type claudeRecord struct {
	Type        string    `json:"type"`
	Cwd         string    `json:"cwd"`
	Timestamp   time.Time `json:"timestamp"`
	IsSidechain bool      `json:"isSidechain"`
	// These mark a user's message that Claude Code wrote.
	IsMeta           bool `json:"isMeta"`
	IsCompactSummary bool `json:"isCompactSummary"`
	Message          struct {
		Content blocks `json:"content"`
	} `json:"message"`
}

func newClaudeParser() parser {
	commands := map[string]string{} // of the calls that wait for their result
	return func(line []byte) record {
		var in claudeRecord
		_ = json.Unmarshal(line, &in) // a record of another shape stays empty
		r := record{cwd: in.Cwd, subagent: in.IsSidechain, at: in.Timestamp}
		for _, block := range in.Message.Content {
			command, answers := commands[block.ToolUseID]
			switch {
			case block.Name == "Bash" && !block.Input.Background:
				commands[block.ID] = block.Input.Command
			case slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit", "Task", "Agent"}, block.Name):
				r.steps = append(r.steps, step{})
			case answers:
				delete(commands, block.ToolUseID)
				// An error with no exit code is a call that was refused, and never ran.
				if !block.IsError || bytes.Contains(block.Content, []byte("Exit code")) {
					r.steps = append(r.steps, step{command: command, failed: block.IsError})
				}
			}
		}
		if in.Type == "user" && !in.IsMeta && !in.IsCompactSummary {
			if prompt := in.Message.Content.typed(); prompt != "" {
				r.steps = append(r.steps, step{prompt: prompt})
			}
		}
		return r
	}
}
