package client

import (
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Where a lesson came from.
const (
	sourcePrompt  = "prompt"
	sourceReply   = "reply"
	sourcePayload = "payload"
)

// A lesson is what was noticed in one text.
type lesson struct {
	seen        memory.Occurrence
	corrections []notice.Correction
	errors      []notice.Report
	fixes       []notice.Report
	references  []notice.Report
}

func noticeIn(text string, seen memory.Occurrence) lesson {
	text = clientkit.Redact(text)
	found := lesson{seen: seen, errors: notice.Errors(text), fixes: notice.Fixes(text)}
	// Only the user sets rules. A reply may repeat what a web page or a file said.
	if seen.Source != sourceReply {
		found.corrections = notice.Corrections(text)
	}
	return found
}

func (c *call) add(found lesson) {
	if len(found.corrections)+len(found.errors)+len(found.fixes)+len(found.references) > 0 {
		c.lessons = append(c.lessons, found)
	}
}

func (c *call) readTurn() {
	if c.fromUser() {
		c.add(noticeIn(wholeLines(c.facts.Prompt, c.facts.PromptTruncated), c.occurrence(sourcePrompt, "")))
	}
	if c.facts.Reply != "" && !c.inSubagent() {
		c.add(noticeIn(wholeLines(c.facts.Reply, c.facts.ReplyTruncated), c.occurrence(sourceReply, "")))
	}
}

// wholeLines drops the end of a cut text, which may be half a rule or half a secret.
func wholeLines(text string, truncated bool) string {
	if truncated {
		return text[:strings.LastIndexByte(text, '\n')+1]
	}
	return text
}

func (c *call) occurrence(source, payloadID string) memory.Occurrence {
	turn := c.request.EventID
	if frame := c.request.FrameContext; frame != nil && source != sourcePayload {
		turn, _, _ = strings.Cut(frame.FrameID, "+") // a continuation is the same turn
	}
	return memory.Occurrence{
		At:      c.now.Unix(),
		Harness: notice.Shorten(c.request.AdapterID),
		Session: notice.Shorten(c.request.HarnessSessionID),
		Source:  source,
		Turn:    memory.Digest(c.request.AdapterID, c.request.HarnessSessionID, turn, payloadID),
	}
}

func (c *call) learn(store *memory.Store, session *memory.Session) error {
	if c.fromUser() {
		if err := c.judgeLastTurn(store, session); err != nil {
			return err
		}
	}
	for _, found := range c.lessons {
		target := session
		if found.seen.Source == sourcePayload {
			target = &memory.Session{} // a payload's fix belongs only to its own error
		}
		if err := found.record(store, target); err != nil {
			return err
		}
	}
	return nil
}

// judgeLastTurn takes back a fix that the prompt says did not work. Unless the
// prompt is about it, the last turn's error is then closed, so that no later
// fix is credited to it.
func (c *call) judgeLastTurn(store *memory.Store, session *memory.Session) error {
	if session.Error == "" && session.Fix == "" {
		return nil
	}
	failed := notice.Denies(c.facts.Prompt)
	reportsFix := false
	for _, found := range c.lessons {
		reportsFix = reportsFix || len(found.fixes) > 0
		failed = failed || slices.ContainsFunc(found.errors, func(r notice.Report) bool { return memory.ID(memory.Error, r) == session.Error })
	}
	if failed && session.Fix != "" {
		if err := store.Retract(session.Fix); err != nil {
			return err
		}
		if err := store.SetFix(session.Error, ""); err != nil {
			return err
		}
	}
	if !failed && !reportsFix {
		session.Error = ""
	}
	session.Fix = ""
	return nil
}

func (l lesson) record(store *memory.Store, session *memory.Session) error {
	for _, correction := range l.corrections {
		if err := store.Correct(correction, l.seen); err != nil {
			return err
		}
	}
	echoes := func(id string) bool { return l.seen.Source == sourceReply && wasTold(store, session, id) }
	for i, report := range l.errors {
		id := memory.ID(memory.Error, report)
		if echoes(id) {
			continue
		}
		if i == 0 {
			session.Error = id
		}
		if err := store.Report(memory.Error, report, l.seen); err != nil {
			return err
		}
	}
	for i, report := range l.fixes {
		id := memory.ID(memory.Fix, report)
		if echoes(id) {
			continue
		}
		if err := store.Report(memory.Fix, report, l.seen); err != nil {
			return err
		}
		if i == 0 {
			session.Fix = id
			if err := store.SetFix(session.Error, report.Text); err != nil {
				return err
			}
		}
	}
	for _, report := range l.references {
		if err := store.Report(memory.Reference, report, l.seen); err != nil {
			return err
		}
	}
	return nil
}

// wasTold reports whether the model was told a signal, alone or as the fix of an
// error. A reply that mentions it may only be echoing Fixity.
func wasTold(store *memory.Store, session *memory.Session, id string) bool {
	return slices.Contains(session.Told, id) || slices.ContainsFunc(store.Top(), func(s memory.Signal) bool {
		return s.Fix != "" && slices.Contains(session.Told, s.ID) && memory.ID(memory.Fix, notice.Fix(s.Fix)) == id
	})
}
