package claude

import (
	"encoding/json"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// Record reads one line of a transcript. A hook's raw output is logged too, even
// when it was cut, so only hook_additional_context counts.
func Record(line []byte) harness.Record {
	var r struct {
		Type       string    `json:"type"`
		Timestamp  time.Time `json:"timestamp"`
		APIError   bool      `json:"isApiErrorMessage"`
		Attachment struct {
			Type    string   `json:"type"`
			Content []string `json:"content"`
		} `json:"attachment"`
	}
	switch {
	case json.Unmarshal(line, &r) != nil:
	case r.Type == "assistant" && !r.APIError:
		return harness.Record{Replied: r.Timestamp}
	case r.Type == "attachment" && r.Attachment.Type == "hook_additional_context":
		return harness.Record{Injected: r.Attachment.Content}
	}
	return harness.Record{}
}
