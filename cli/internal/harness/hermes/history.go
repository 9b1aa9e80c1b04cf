package hermes

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// text is a message, which Hermes gives as a string or as a list of parts.
// Parts without text, such as images, are not copied.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(t))
	}
	var parts [64]struct { // any more are dropped
		Text string `json:"text"`
	}
	_ = json.Unmarshal(data, &parts) // a message of another shape has no text, and is still a turn
	var texts []string
	for _, part := range parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	*t = text(strings.Join(texts, "\n"))
	return nil
}

// A summary is a digest of the latest compaction summary in a history, and is
// empty if there is none. No hook reports a compaction, so a new summary is the
// only sign of one.
type summary string

// summaryStart is how a summary starts, with the quote that opens its string.
const summaryStart = `"[CONTEXT COMPACTION`

// UnmarshalJSON searches the history where it lies, as it can be 64 MiB. That is
// exact because in valid JSON an unescaped key and colon are never inside a string.
func (s *summary) UnmarshalJSON(history []byte) error {
	var latest []byte
	for rest := history; ; {
		before, after, found := bytes.Cut(rest, []byte(summaryStart))
		if !found {
			break
		}
		if rest = after; endsWithKey(before, `"content"`) || endsWithKey(before, `"text"`) {
			latest = restOfString(after)
		}
	}
	if latest != nil {
		sum := sha256.Sum256(latest)
		*s = summary(hex.EncodeToString(sum[:8]))
	}
	return nil
}

func endsWithKey(data []byte, key string) bool {
	data, colon := bytes.CutSuffix(bytes.TrimSpace(data), []byte(":"))
	return colon && bytes.HasSuffix(bytes.TrimSpace(data), []byte(key))
}

// restOfString returns data up to the quote that closes a JSON string.
func restOfString(data []byte) []byte {
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return data[:i]
		}
	}
	return data
}
