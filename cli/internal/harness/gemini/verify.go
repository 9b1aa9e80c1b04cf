package gemini

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// Record reads one line of a transcript, where a hook's context is a wrapped
// part of the user's message.
func Record(line []byte) harness.Record {
	var r struct {
		Type      string          `json:"type"`
		Timestamp time.Time       `json:"timestamp"`
		Content   json.RawMessage `json:"content"` // a string, or parts
	}
	var parts []struct {
		Text string `json:"text"`
	}
	var record harness.Record
	switch {
	case json.Unmarshal(line, &r) != nil:
	case r.Type == "gemini":
		record.Replied = r.Timestamp
	case r.Type == "user" && json.Unmarshal(r.Content, &parts) == nil:
		for _, part := range parts {
			if strings.HasPrefix(part.Text, "<hook_context>") {
				record.Injected = append(record.Injected, part.Text)
			}
		}
	}
	return record
}
