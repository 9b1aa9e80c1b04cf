package gemini

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// A transcript is a log of changes, and a record is one of them: a message, a
// whole new history (0.61), a patch (0.72) or a rewind.
type record struct {
	message

	// SessionID is set in the header, which opens the file.
	SessionID string `json:"sessionId,omitempty"`
	Set       *struct {
		Messages []message `json:"messages"`
		// SessionID is set by a resume.
		SessionID string `json:"sessionId,omitempty"`
	} `json:"$set,omitempty"`
	Patch    json.RawMessage `json:"$patch,omitempty"`
	RewindTo string          `json:"$rewindTo,omitempty"`
}

// The types of message that the model is given.
const (
	fromUser  = "user"
	fromModel = "gemini"
)

// A message is written again, whole, when it gains tool calls or a count.
type message struct {
	ID        string          `json:"id,omitempty"`
	Type      string          `json:"type,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	ToolCalls []struct{}      `json:"toolCalls,omitempty"`
	// Model is empty in a reply that Gemini CLI made up or copied.
	Model  string `json:"model,omitempty"`
	Tokens *struct {
		// Input includes cached tokens. It is what Gemini CLI compacts by.
		Input *uint64 `json:"input"`
	} `json:"tokens,omitempty"`
}

// A patch changes messages that were written before it.
type patch struct {
	update

	Updates   []update `json:"updates,omitempty"`
	RemoveIDs []string `json:"removeIds,omitempty"`
	// OrderIDs lists the whole history, where its order is not the file's.
	OrderIDs []string `json:"orderIds,omitempty"`
}

type update struct {
	ID        string          `json:"id,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	ToolCalls json.RawMessage `json:"toolCalls,omitempty"`
}

// decodeRecord gives [session.ErrUnknown] for a line that is not JSON.
func decodeRecord(line []byte) (record, error) {
	var r record
	err := json.Unmarshal(line, &r)
	if _, damaged := errors.AsType[*json.SyntaxError](err); damaged {
		return r, session.ErrUnknown
	}
	switch {
	case err != nil:
		return r, fmt.Errorf("a record has an unfamiliar form: %w", err)
	case r.ID == "" && r.SessionID == "" && r.Set == nil && r.Patch == nil && r.RewindTo == "":
		return r, errors.New("a record is not a message, a header, $set, $patch or $rewindTo")
	}
	return r, nil
}

// decodePatch refuses a key that it does not know, which could change anything.
func decodePatch(text []byte) (patch, error) {
	var p patch
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&p); err != nil {
		return p, fmt.Errorf("a $patch has an unfamiliar form: %w", err)
	}
	return p, nil
}

// skim reads a message's id and type from the start of a line in Gemini CLI's own
// layout, and leaves the rest, which can be megabytes, undecoded.
func skim(line []byte) (m message, ok bool) {
	var fields [3][]byte
	rest := line
	for i, key := range [...]string{`{"id":"`, `,"timestamp":"`, `,"type":"`} {
		if rest, ok = bytes.CutPrefix(rest, []byte(key)); !ok {
			return m, false
		}
		fields[i], rest, _ = bytes.Cut(rest, []byte(`"`))
	}
	// After a torn write, the next record goes on the same line.
	whole := bytes.HasSuffix(rest, []byte("}")) && !bytes.Contains(rest, []byte(`$rewindTo":`)) && !bytes.Contains(rest, []byte(`$patch":`))
	return message{ID: string(fields[0]), Type: string(fields[2])}, whole
}

// acknowledgement is the reply that Gemini CLI puts after each summary. Nothing
// else in a transcript marks a compaction.
const acknowledgement = "Got it. Thanks for the additional context!"

func (m *message) acknowledges() bool {
	return m.Type == fromModel && m.Model == "" && bytes.Contains(m.Content, []byte(`"`+acknowledgement+`"`))
}

// wrapperName is in the tags around a hook's context.
const wrapperName = "hook_context"

// partsOf splits a message's content, which is one part or a list.
func partsOf(content json.RawMessage) (parts []json.RawMessage) {
	if json.Unmarshal(content, &parts) != nil {
		return []json.RawMessage{content}
	}
	return parts
}

// A contentPart is written as an object, or as its text alone.
type contentPart struct {
	Text   string          `json:"text"`
	Result json.RawMessage `json:"functionResponse"`
}

func decodePart(raw json.RawMessage) (part contentPart) {
	if json.Unmarshal(raw, &part) != nil {
		_ = json.Unmarshal(raw, &part.Text) // a failure leaves it empty
	}
	return part
}

// injected returns the texts in a user's message that hold a hook's context.
func injected(content json.RawMessage) ([]string, error) {
	if !bytes.Contains(content, []byte(wrapperName)) {
		return nil, nil
	}
	var texts []string
	for _, raw := range partsOf(content) {
		part := decodePart(raw)
		switch {
		case strings.Contains(part.Text, "<"+wrapperName+">"):
			texts = append(texts, part.Text)
		case part.Text == "" && part.Result == nil && bytes.Contains(raw, []byte("<"+wrapperName+">")):
			return nil, errors.New("a hook's context is in an unfamiliar kind of part")
		}
	}
	return texts, nil
}
