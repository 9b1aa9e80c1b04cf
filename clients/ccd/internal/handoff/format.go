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
const formatVersion = 1

// A header is all that a turn must read before it appends.
type header struct {
	Version int `json:"version"`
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
	var data bytes.Buffer
	lines := json.NewEncoder(&data)
	err := errors.Join(lines.Encode(head), lines.Encode(h))
	return data.Bytes(), err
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
	case head.Version != formatVersion:
		return head, errors.New("line 1 has no version")
	}
	return head, nil
}

func decode(data []byte) (*Handoff, error) {
	if _, err := decodeHeader(data); err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(data))
	if len(lines) < 2 {
		return nil, errors.New("line 2 is missing")
	}
	var h Handoff
	if err := json.Unmarshal(lines[1], &h); err != nil {
		return nil, fmt.Errorf("line 2: %w", err)
	}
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
	return &h, nil
}
