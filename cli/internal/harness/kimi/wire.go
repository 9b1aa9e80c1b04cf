package kimi

import (
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
)

// The kinds of record in an agent's transcript.
const (
	fileStart  = "metadata"
	message    = "context.append_message"
	compacted  = "context.apply_compaction"
	cleared    = "context.clear"
	undone     = "context.undo"
	compacting = "full_compaction.begin"
	requested  = "llm.request"
	measured   = "token_counting.measured"
	stepBegun  = "step.begin"
	replyPart  = "content.part"
	stepEnded  = "step.end"
	turnEnded  = "turn.ended"
)

type part struct{ Type, Text string }

func textOf(parts []part) string {
	var texts []string
	for _, p := range parts {
		if p.Type == "text" {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}

type record struct {
	// Type is the event's own where the record holds one, and empty for a damaged line.
	Type, Model, ModelAlias string
	Tokens                  uint64
	Count                   int
	Time                    int64
	Event                   struct {
		Type, FinishReason string
		Part               part
	}
	Message struct {
		Role    string
		Content []part
		Origin  struct {
			Kind, Trigger string
			InTurn        bool
		}
	}
	end int64
}

func parse(line []byte) (r record) {
	if json.Unmarshal(line, &r) != nil {
		return record{}
	}
	r.Type = cmp.Or(r.Event.Type, r.Type)
	return r
}

// records yields those of some kinds from the newest back, and any that name
// such a kind and are damaged. It passes over a torn last line.
func records(t harness.Transcript, kinds ...string) iter.Seq[record] {
	return func(yield func(record) bool) {
		for line := range transcript.Backward(t, t.Size) {
			if !slices.ContainsFunc(kinds, func(kind string) bool { return line.Has(`"type":"` + kind + `"`) }) {
				continue
			}
			r := parse(line.Text)
			r.end = line.End
			if (slices.Contains(kinds, r.Type) || r.Type == "" && line.End < t.Size) && !yield(r) {
				return
			}
		}
	}
}

// findTranscript finds the main agent's, which no hook's input names.
func findTranscript(sessionID string, getenv func(string) string) (path string, size int64) {
	place := harness.Place{Home: harness.Home(getenv), Getenv: getenv}
	sessions := filepath.Join(home(place), "sessions")
	projects, _ := os.ReadDir(sessions) // with none, there is no transcript
	for _, project := range projects {
		path := filepath.Join(sessions, project.Name(), sessionID, "agents", "main", "wire.jsonl")
		if info, err := os.Stat(path); err == nil && filepath.IsLocal(sessionID) {
			return path, info.Size()
		}
	}
	return "", 0
}

// maxLag is how long a transcript may take to show why a hook was called.
const maxLag = 2 * time.Second

// whose tells a subagent's Stop, failure or compaction from the main agent's,
// whose input is the same, by which transcript has come to that point.
func whose(hook, path string) (reply string, subagent bool) {
	point := cmp.Or(map[string]string{"Stop": stepEnded, "PreCompact": compacting}[hook], turnEnded)
	agents := filepath.Dir(filepath.Dir(path))
	for deadline := time.Now().Add(maxLag); path != ""; time.Sleep(10 * time.Millisecond) {
		if reply, ok := isAt(point, path); ok {
			return reply, false
		}
		all, _ := os.ReadDir(agents) // it has just been read
		late := time.Now().After(deadline)
		// A subagent that ended long ago is at a turn's end too.
		if late || point != turnEnded {
			subagent = slices.ContainsFunc(all, func(agent os.DirEntry) bool {
				_, ok := isAt(point, filepath.Join(agents, agent.Name(), "wire.jsonl"))
				return ok && agent.Name() != "main"
			})
		}
		if late || subagent {
			break
		}
	}
	return "", subagent
}

// isAt reports whether an agent's work last came to that kind of record, and gives
// the text of its last step. A step that called a tool is never the last.
func isAt(point, path string) (reply string, ok bool) {
	_ = harness.WithTranscript(path, func(t harness.Transcript) error { // an agent with none is nowhere
		for r := range records(t, stepBegun, replyPart, stepEnded, turnEnded, compacting, compacted) {
			switch {
			case !ok && r.Type == point && r.Event.FinishReason != "tool_use":
				ok = true
			case ok && r.Type == replyPart:
				reply = r.Event.Part.Text + reply
			default:
				return nil
			}
		}
		return nil
	})
	return reply, ok
}
