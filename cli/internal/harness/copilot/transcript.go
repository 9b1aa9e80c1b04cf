package copilot

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

const transcriptName = "events.jsonl"

// A record is one line of the transcript.
type record struct {
	Type, ID, AgentID string
	Timestamp         time.Time
	Data              struct {
		Content, TransformedContent, HookType string
		SummaryContent                        string
		Success                               bool
		Output                                struct{ AdditionalContext string }
		Usage                                 struct {
			Model, InteractionType                     string
			InputTokens, OutputTokens, MaxPromptTokens uint64
		}
	}
	end int64
}

// records yields the main thread's records of some types, from the newest back. A
// damaged one ends it with an error, but a torn last line is passed over.
func records(t harness.Transcript, types ...string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for line := range transcript.Backward(t, t.Size) {
			if !slices.ContainsFunc(types, func(name string) bool { return line.Has(`"type":"` + name + `"`) }) {
				continue
			}
			r := record{end: line.End}
			if err := json.Unmarshal(line.Text, &r); err != nil && line.End < t.Size {
				if json.Valid(line.Text) {
					yield(r, fmt.Errorf("the record that ends at byte %d has changed its form: %w", line.End, err))
				} else {
					yield(r, session.ErrUnknown)
				}
				return
			} else if err == nil && r.AgentID == "" && slices.Contains(types, r.Type) && !yield(r, nil) {
				return
			}
		}
	}
}

// awaitLog waits briefly for what a hook needs of the transcript, which Copilot CLI
// writes once nothing has happened for about 100 ms. A stop needs the reply. A
// prompt that was queued behind a compaction needs that compaction's end.
func awaitLog(call harness.Call, called time.Time) {
	const patience, pause = 700 * time.Millisecond, 10 * time.Millisecond
	stops := call.Hook == "Stop"
	types := []string{"session.compaction_start", "session.compaction_complete", "assistant.turn_start"}
	if stops {
		types = []string{"hook.start"}
	}
	for caughtUp := !stops; time.Since(called).Abs() < patience; time.Sleep(pause) {
		_ = harness.WithTranscript(call.Transcript, func(t harness.Transcript) error { // it may not exist yet
			for r := range records(t, types...) {
				caughtUp = !stops && r.Type != "session.compaction_start" || r.Data.HookType == "agentStop" && !r.Timestamp.Before(called.Add(-pause))
				break
			}
			return nil
		})
		if caughtUp {
			return
		}
	}
}

// history goes back to the last compaction. The start hooks' text is kept apart
// from the messages, and a resume loses it.
func history(call harness.Call, t harness.Transcript, visit func(session.Item) bool) error {
	start := !call.Signaled(session.Start)
	compacted, turned := false, false
	for r, err := range records(t, "user.message", "hook.end", "session.start", "session.resume", "session.shutdown",
		"session.compaction_start", "session.compaction_complete", "session.context_cleared", "session.truncation") {
		var item session.Item
		switch {
		case err != nil:
			return err
		case r.Type == "session.truncation", r.Type == "session.context_cleared", r.Type == "session.start" && !turned:
			return session.ErrUnknown
		case r.Type == "session.start", r.Type == "session.compaction_start" && compacted: // what was said while it ran is kept
			return nil
		case r.Type == "session.resume", r.Type == "session.shutdown" && call.Hook != "": // a hook after an exit shows a resume
			start = false
		case r.Type == "session.compaction_complete":
			compacted = compacted || r.Data.Success
		case r.Type == "user.message":
			item.Injected = []string{r.injected()}
		case r.Data.HookType == "sessionStart" && start:
			item.Injected, start = []string{r.injected()}, false
		}
		turned = turned || r.Type == "user.message"
		if r.Type == "user.message" && start && !compacted {
			item.Mark = r.ID
		}
		if item.Injected != nil && !visit(item) {
			return nil
		}
	}
	return session.ErrUnknown
}

// injected returns the text in a record that hooks gave the model.
func (r *record) injected() string {
	switch {
	case r.Type == "user.message":
		_, text, _ := strings.Cut(r.Data.TransformedContent, r.Data.Content)
		_, text, _ = strings.Cut(text, "<system_reminder>\n")
		return text
	case r.Type == "hook.end" && r.Data.HookType != "userPromptSubmitted":
		return r.Data.Output.AdditionalContext
	}
	return ""
}

// Record reads one line of a transcript. For any hook but a prompt's, the log of
// its end has the text as Copilot CLI merged and cut it.
func Record(line []byte) harness.Record {
	var r record
	switch {
	case json.Unmarshal(line, &r) != nil:
	case r.Type == "assistant.message":
		return harness.Record{Replied: r.Timestamp}
	case r.injected() != "":
		return harness.Record{Injected: []string{r.injected()}}
	}
	return harness.Record{}
}

// read looks back to the last figure, and for a compaction that no call has seen.
func read(call harness.Call, t harness.Transcript) (reading session.Reading) {
	wantsFigure, wantsReply := true, call.Hook == "Stop"
	for r, err := range records(t, "session.usage_record", "assistant.message", "assistant.turn_start", "session.compaction_complete") {
		if err != nil || !wantsFigure && r.end <= t.Seen {
			reading.Fault = faultOf(err)
			break
		}
		switch usage := r.Data.Usage; {
		case r.Type == "session.compaction_complete" && r.Data.Success:
			if wantsFigure = false; r.end > t.Seen && reading.Compaction == "" {
				reading.Compaction = r.ID
			}
		case r.Type == "assistant.message" && wantsReply:
			reading.Reply, wantsReply = r.Data.Content, false
		case r.Type == "assistant.turn_start": // a request whose figure is not logged yet
			wantsFigure, wantsReply = false, false
		case wantsFigure && usage.InteractionType == "conversation-agent":
			reading.Usage, wantsFigure = &session.Usage{
				Model: usage.Model, Tokens: usage.InputTokens + usage.OutputTokens,
				Window: usage.MaxPromptTokens, CompactsAt: uint64(float64(usage.MaxPromptTokens) * compactionShare()),
			}, false
		}
		// With nothing seen before, an earlier compaction is no news.
		if !wantsFigure && t.Seen == 0 {
			break
		}
	}
	return reading
}

func faultOf(err error) error {
	if errors.Is(err, session.ErrUnknown) {
		return nil
	}
	return err
}

// compactionShare is the share of the window at which a compaction starts in the background.
func compactionShare() float64 {
	if share, err := strconv.ParseFloat(os.Getenv("COPILOT_BACKGROUND_COMPACTION_THRESHOLD"), 64); err == nil && share > 0 && share <= 1 {
		return share
	}
	return 0.8
}

func summary(_ harness.Call, t harness.Transcript) string {
	for r := range records(t, "session.compaction_complete") {
		if r.Data.Success {
			return r.Data.SummaryContent
		}
	}
	return ""
}
