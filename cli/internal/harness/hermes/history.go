package hermes

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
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

// A history is the JSON of the messages that the model is about to be given. It
// can be 64 MiB, so it is searched where it lies in the input.
type history []byte

func (h *history) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*h = data // the input is not changed or reused while the call lasts
	}
	return nil
}

// These are as they stand inside a JSON string.
const (
	summaryStart = `[CONTEXT COMPACTION`
	// A summary that is merged into a message follows that message's own text,
	// between these. In a list of parts, the second starts the summary's part.
	priorStart, priorEnd = `[PRIOR CONTEXT`, `[END OF PRIOR CONTEXT`
	injectedStart        = `{\"payloads\":`
)

// summary returns a digest of the latest compaction summary, or "". No hook
// reports a compaction, so a new summary is the only sign of one.
func (h history) summary() string {
	var latest []byte
	for value := range h.values(summaryStart, `"content"`, `"text"`) {
		text := value[1 : len(value)-1]
		if lead := bytes.TrimLeft(text, `\n`); bytes.HasPrefix(lead, []byte(priorStart)) || bytes.HasPrefix(lead, []byte(priorEnd)) {
			_, text, _ = bytes.Cut(text, []byte(priorEnd))
			text = text[max(0, bytes.Index(text, []byte(summaryStart))):]
		}
		if rest, ok := bytes.CutPrefix(text, []byte(summaryStart)); ok {
			latest = rest
		}
	}
	if latest == nil {
		return ""
	}
	sum := sha256.Sum256(latest)
	return hex.EncodeToString(sum[:8])
}

// walk implements [session.History]. Hermes keeps a prompt with its injected
// text in api_content, and replays that in place of the prompt.
func (h history) walk(visit func(session.Item) bool) error {
	if h[0] != '[' {
		return errors.New("conversation_history is not a list of messages")
	}
	for _, value := range slices.Backward(slices.Collect(h.values(injectedStart, `"api_content"`, `"text"`))) {
		var text string
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
		if !visit(session.Item{Injected: []string{text}}) {
			break
		}
	}
	return nil
}

// values yields each string, with its quotes, that holds needle and is the value
// of one of the keys. The needle must be one that can stand only inside a string.
func (h history) values(needle string, keys ...string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := []byte(h); ; {
			at := bytes.Index(rest, []byte(needle))
			if at < 0 {
				return
			}
			start, end := openingQuote(rest[:at]), at+len(harness.RestOfString(rest[at:]))+1
			wanted := slices.ContainsFunc(keys, func(key string) bool { return endsWithKey(rest[:start], key) })
			if wanted && !yield(rest[start:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// openingQuote returns where the JSON string starts that data ends inside.
func openingQuote(data []byte) int {
	for {
		data = data[:bytes.LastIndexByte(data, '"')]
		if !bytes.HasSuffix(data, []byte(`\`)) {
			return len(data)
		}
	}
}

func endsWithKey(data []byte, key string) bool {
	data, colon := bytes.CutSuffix(bytes.TrimSpace(data), []byte(":"))
	return colon && bytes.HasSuffix(bytes.TrimSpace(data), []byte(key))
}
