package codex

import (
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// preface starts the line that Codex puts before each summary.
const preface = "Another language model started to solve this problem"

// summary returns the last compaction's message. One that the server made has none.
func summary(call harness.Call, t harness.Transcript) string {
	var r struct {
		Payload struct {
			Message string `json:"message"`
		} `json:"payload"`
	}
	_, _ = walkBranch(t, func(e entry) bool { // the history's walk reports a fault
		if e.kind == "compacted" {
			_ = decodeRecord(e.Text, &r)
			return false
		}
		// Any compaction before a reply is not the one that this call reports.
		return e.kind != "token_usage_record" || !call.Signaled(session.Compacted)
	})
	if line, rest, ok := strings.Cut(r.Payload.Message, "\n"); ok && strings.HasPrefix(line, preface) {
		return rest
	}
	return r.Payload.Message
}
