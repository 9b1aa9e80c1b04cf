package gemini

import (
	"encoding/json"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

// firstReach bounds the search for a compaction at a session's first hook call.
const firstReach = 1 << 20

// lastCompaction returns a digest of the latest summary that took the history's
// place since the previous hook call. The summary's id would not do: cutting old
// tool output can give every message a new one.
func lastCompaction(t harness.Transcript) string {
	seen := t.Seen
	if seen == 0 || seen > t.Size {
		seen = t.Size - firstReach
	}
	if content := summarySince(t, seen); content != nil {
		return session.Fingerprint(string(content))
	}
	return ""
}

// summary returns the text of the latest summary, however long its event has waited.
func summary(_ harness.Call, t harness.Transcript) string {
	var text strings.Builder
	for _, raw := range partsOf(summarySince(t, 0)) {
		text.WriteString(decodePart(raw).Text)
	}
	return text.String()
}

// summarySince returns the content of the latest summary after an offset, or nil.
func summarySince(t harness.Transcript, seen int64) json.RawMessage {
	// In 0.72 the summary, its acknowledgement and copies of the messages that
	// stay are written first, and a patch then removes the old ones.
	removed, acknowledged := false, false
	for line := range transcript.Backward(t, t.Size) {
		if line.End <= seen && (!removed || line.Has(`"tokens":{`)) {
			break
		}
		if !acknowledged && !mayAcknowledge(line) && !line.Has(`"removeIds"`) && !replacesHistory(line) {
			continue
		}
		switch r, err := decodeRecord(line.Text); {
		case err != nil:
		case r.Set != nil && r.Set.Messages != nil:
			if i := summaryIndex(r.Set.Messages); i >= 0 {
				return r.Set.Messages[i].Content
			}
			return nil
		case r.Patch != nil:
			removed = true
		case acknowledged && r.Type == fromUser:
			return r.Content
		case r.ID != "":
			acknowledged = removed && r.acknowledges()
		}
	}
	return nil
}

func replacesHistory(line transcript.Line) bool { return line.Has(`"$set"`) && line.Has(`"messages"`) }

// summaryIndex is -1 for a history that was never compacted. A summary comes
// first, or after a message about the environment.
func summaryIndex(messages []message) int {
	for i := range min(2, len(messages)-1) {
		if messages[i].Type == fromUser && messages[i+1].acknowledges() {
			return i
		}
	}
	return -1
}
