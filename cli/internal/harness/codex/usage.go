package codex

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// tokens is the usage of one reply.
type tokens struct {
	Input uint64  `json:"input_tokens"`
	Total *uint64 `json:"total_tokens"`
}

// A figureRecord is a record that tells a part of the figure.
type figureRecord struct {
	Payload struct {
		Model  string  `json:"model"`
		Window uint64  `json:"model_context_window"`
		Usage  *tokens `json:"usage"`
		Info   *struct {
			// Its sibling total_token_usage is a sum over the whole thread.
			Last   tokens `json:"last_token_usage"`
			Window uint64 `json:"model_context_window"`
		} `json:"info"`
	} `json:"payload"`
}

// modelReach bounds the search for the model's name, which is only a label.
const modelReach = 1 << 20

// read takes the live branch's last token count, unless it is out of date.
func read(call harness.Call, t harness.Transcript) session.Reading {
	// A subagent's hooks name its own rollout.
	if call.Subagent || slices.ContainsFunc(call.Signals, func(s session.Signal) bool { return s.Subcall }) {
		return session.Reading{}
	}
	walk := figureWalk{call: call, log: t, usage: session.Usage{Model: call.Model}}
	_, err := walkBranch(t, walk.take)
	if walk.usage.Tokens > 0 {
		sessionDir := call.Cwd
		if call.Roams {
			sessionDir, _ = os.Getwd() // if it is gone, so are its settings
		}
		walk.usage.CompactsAt, walk.usage.Unread = compactionPoint(systemDir, homeOf(t.Path), sessionDir, walk.usage.Window)
		return session.Reading{Usage: &walk.usage}
	}
	if err = cmp.Or(walk.err, err); errors.Is(err, session.ErrUnknown) || errors.Is(err, session.ErrOutOfReach) {
		err = nil
	}
	return session.Reading{Fault: err}
}

// A figureWalk is one call of [read]. The newest record to tell a part wins.
type figureWalk struct {
	call  harness.Call
	log   harness.Transcript
	usage session.Usage
	// past counts the bytes walked since the tokens were found.
	past int
	err  error
}

func (w *figureWalk) take(e entry) (more bool) {
	counts := e.kind == "token_usage_record" || e.isEvent("token_count")
	switch found := w.usage.Tokens > 0; {
	case found && w.past > modelReach:
		return false
	case found:
		w.past += len(e.Text)
	case e.kind == "compacted":
		return false
	case w.call.Hook == "PostToolUse" && (e.sub == "function_call" || e.sub == "custom_tool_call"):
		return false // the tool ended before the reply that called it was counted
	}
	if counts && w.usage.Tokens == 0 ||
		(counts || e.isEvent("task_started")) && w.usage.Window == 0 ||
		e.kind == "turn_context" && w.usage.Model == "" {
		return w.takeParts(e)
	}
	return true
}

func (w *figureWalk) takeParts(e entry) (more bool) {
	var r figureRecord
	if w.err = decodeRecord(e.Text, &r); w.err != nil {
		return e.file == w.log.Path && e.End == w.log.Size && errors.Is(w.err, session.ErrUnknown)
	}
	count, window := r.Payload.Usage, r.Payload.Window
	if info := r.Payload.Info; info != nil {
		count, window = &info.Last, info.Window
	}
	w.usage.Model, w.usage.Window = cmp.Or(w.usage.Model, r.Payload.Model), cmp.Or(w.usage.Window, window)
	if count != nil && w.usage.Tokens == 0 {
		if count.Total == nil {
			w.err = errors.New("the rollout has a token count with no total_tokens")
			return false
		}
		// A count with no input is the estimate that follows a compaction.
		if w.predatesCompaction(e) && count.Input > 0 || *count.Total == 0 {
			return false
		}
		w.usage.Tokens = *count.Total
	}
	return w.usage.Tokens == 0 || w.usage.Window == 0 || w.usage.Model == ""
}

// predatesCompaction reports whether a hook has told of a compaction since an entry.
func (w *figureWalk) predatesCompaction(e entry) bool {
	inherited := e.file != w.log.Path
	return w.call.Signaled(session.Compacted) || w.log.Compacted > 0 && (inherited || e.End <= w.log.Compacted)
}
