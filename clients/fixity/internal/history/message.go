package history

import (
	"encoding/json"
	"slices"
	"strings"
)

// maxParts bounds the blocks of a message, and the arguments of a command.
const maxParts = 128

// A block is one part of a message.
type block struct {
	Text  string `json:"text"`
	ID    string `json:"id"`
	Name  string `json:"name"`
	Input struct {
		Command    string `json:"command"`
		Background bool   `json:"run_in_background"`
	} `json:"input"`
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	// Content is decoded on demand, or each level of nesting would scan the rest again.
	Content json.RawMessage `json:"content"`
}

// blocks is a message's content, where a bare string is one block of text.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = blocks{{Text: text}}
		return nil
	}
	// An array drops the rest, which could take fifty times their size in the log.
	var first [maxParts]*block
	_ = json.Unmarshal(data, &first) // a field of another shape stays empty
	for _, part := range first {
		if part != nil {
			*b = append(*b, *part)
		}
	}
	return nil
}

// generated starts what a harness writes in the user's name: tagged notes, plans
// that the model wrote, and the templates of commands and skills.
const generated = "<|[Request interrupted|Caveat: The messages below|This session is being continued|Stop hook feedback|Base directory for this skill|" +
	"Implement the following plan|Implement the plan|PLEASE IMPLEMENT THIS PLAN|A previous agent produced the plan|" +
	"# AGENTS.md instructions|## Context|## User Input|---\n"

// typed returns the text that the user wrote.
func (b blocks) typed() string {
	var parts []string
	for _, block := range b {
		text := strings.TrimSpace(block.Text)
		starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
		if text != "" && !slices.ContainsFunc(strings.Split(generated, "|"), starts) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}
