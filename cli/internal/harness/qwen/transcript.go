package qwen

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

type record struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
	Window  uint64 `json:"contextWindowSize"`
	Usage   struct {
		Tokens uint64 `json:"totalTokenCount"`
	} `json:"usageMetadata"`
	Payload struct {
		HookContext string `json:"hookContext"`
	} `json:"systemPayload"`
}

// walk visits the records that hold a text, along the live branch from its end
// back to the last compaction, and ends as a [session.History] does.
func walk(t harness.Transcript, text string, visit func(r record, end int64) bool) error {
	var wanted []byte
	for line := range transcript.Backward(t, t.Size) {
		id := link(line.Text, `"uuid":`)
		torn := line.End == t.Size // it has no newline yet
		if id == nil || torn || wanted != nil && !bytes.Equal(id, wanted) {
			continue
		}
		if line.Has(text) || line.Has(`"chat_compression"`) {
			var r record
			if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(line.Text, &r)); ok {
				return errors.New("a record's " + mismatch.Field + " has changed its form")
			}
			if r.Subtype == "chat_compression" || !visit(r, line.End) {
				return nil
			}
		}
		if wanted = bytes.Clone(link(line.Text, `"parentUuid":`)); wanted == nil {
			return nil
		}
	}
	switch {
	case t.Size > transcript.Reach:
		return session.ErrOutOfReach
	case wanted != nil:
		return session.ErrUnknown // a record of the branch is lost
	}
	return nil
}

// link returns the id under a key that comes early in a record, or nil.
func link(line []byte, key string) []byte {
	_, rest, _ := bytes.Cut(line, []byte(key))
	rest, quoted := bytes.CutPrefix(rest, []byte(`"`))
	if id, _, closed := bytes.Cut(rest, []byte(`"`)); quoted && closed {
		return id
	}
	return nil
}

// history is known only as a session starts, when the system message is empty.
// No record shows what that holds later, but nothing takes it out either.
func history(call harness.Call, t harness.Transcript, visit func(session.Item) bool) error {
	if !call.Signaled(session.Start) {
		return session.ErrUnknown
	}
	return walk(t, `"hookContext"`, func(r record, _ int64) bool {
		return visit(session.Item{Injected: []string{r.Payload.HookContext}})
	})
}

func read(call harness.Call, t harness.Transcript) (reading session.Reading) {
	// At a turn's end its reply may not be logged yet, so no other message is passed over.
	text, ends := `"type":"assistant"`, call.Signaled(session.Close)
	if ends {
		text = `"type":`
	}
	err := walk(t, text, func(r record, end int64) bool {
		if r.Type == "assistant" && r.Usage.Tokens > 0 && end > t.Compacted {
			share := numberSetting(call.Cwd, os.Getenv, "context", "autoCompactThreshold")
			reading.Usage = &session.Usage{Model: r.Model, Tokens: r.Usage.Tokens, Window: r.Window, CompactsAt: compactsAt(r.Window, share)}
		}
		return r.Type == "system" || !ends && r.Type != "assistant"
	})
	if !errors.Is(err, session.ErrUnknown) && !errors.Is(err, session.ErrOutOfReach) {
		reading.Fault = err
	}
	return reading
}

// compactsAt is a share of the window, less if that leaves no room for a summary.
func compactsAt(window uint64, share float64) uint64 {
	const defaultShare, reserve = 0.85, 33_000
	if share <= 0 || share > 1 {
		share = defaultShare
	}
	point := uint64(share * float64(window))
	if window > reserve {
		return min(point, window-reserve)
	}
	return point
}
