package handoff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// The stored file is lines of JSON: a header, a Handoff, and the entries that
// were appended since that was written.
const formatVersion = 2

// A header is all that a turn must read before it appends.
type header struct {
	Version int `json:"version"`
	// Bytes is the size of the Handoff, which tells how much was appended.
	Bytes int64 `json:"bytes"`
	// Pressed lists the sessions with a request for a note, whose turns need
	// the whole handoff.
	Pressed []string `json:"pressed,omitempty"`
}

func encode(h *Handoff) ([]byte, error) {
	head := header{Version: formatVersion}
	for _, session := range h.Sessions {
		if session.NoteRequest != "" {
			head.Pressed = append(head.Pressed, session.Key)
		}
	}
	body, err := encodeLine(h)
	if err != nil {
		return nil, err
	}
	head.Bytes = int64(len(body))
	line, err := encodeLine(head)
	return append(line, body...), err
}

func encodeLine[T header | *Handoff | Entry](value T) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

func decodeHeader(data []byte) (header, error) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	// A field of another type does not stop the decoding, so the version is
	// known even where a newer format does not fit.
	var head header
	err := json.Unmarshal(line, &head)
	switch {
	case head.Version > formatVersion:
		return head, fmt.Errorf("%w: it has format %d, and this one reads %d", ErrNewer, head.Version, formatVersion)
	case err != nil:
		return head, fmt.Errorf("line 1: %w", err)
	case head.Version < 1:
		return head, errors.New("line 1 has no version")
	}
	return head, nil
}

func decode(data []byte) (*Handoff, error) {
	head, err := decodeHeader(data)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(data))
	if len(lines) < 2 {
		return nil, errors.New("line 2 is missing")
	}
	var stored handoffV1 // which has every later field too
	if err := json.Unmarshal(lines[1], &stored); err != nil {
		return nil, fmt.Errorf("line 2: %w", err)
	}
	if head.Version == 1 {
		stored.migrate()
	}
	h := &stored.Handoff
	for i, line := range lines[2:] {
		// A line with no end is from a writer that is at work, or was killed.
		if !bytes.HasSuffix(line, []byte("\n")) || len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+3, err)
		}
		h.Apply(entry)
	}
	return h, nil
}
