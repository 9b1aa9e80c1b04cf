package client

import (
	"cmp"
	"errors"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/turn"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Where a finding came from.
const (
	sourcePrompt  = "prompt"
	sourceReply   = "reply"
	sourceTool    = "tool"
	sourcePayload = "payload"
)

// occurrence describes this call as a sighting. Those with the same event and
// part are one occurrence.
func (c *call) occurrence(source, event, part string) memory.Occurrence {
	return memory.Occurrence{
		At:      c.now.Unix(),
		Harness: notice.Shorten(c.request.AdapterID),
		Session: notice.Shorten(c.request.HarnessSessionID),
		Source:  source,
		Turn:    memory.Digest(c.request.AdapterID, c.request.HarnessSessionID, event, part),
	}
}

func (c *call) frameID() string {
	if frame := c.request.FrameContext; frame != nil {
		return frame.FrameID
	}
	return c.request.EventID
}

func (c *call) readPrompt() {
	if c.fromUser() && !c.facts.PromptTruncated {
		c.correct(correctionsIn(c.facts.Prompt), c.occurrence(sourcePrompt, c.frameID(), ""))
	}
}

// correctionsIn spares most texts, which have none, the cost of redacting.
func correctionsIn(text string) []notice.Correction {
	if notice.Corrections(text) == nil {
		return nil
	}
	return notice.Corrections(clientkit.Redact(text))
}

func (c *call) correct(corrections []notice.Correction, seen memory.Occurrence) {
	for _, correction := range corrections {
		c.findings = append(c.findings, func(store *memory.Store, _ *answer) error { return store.Correct(correction, seen) })
	}
}

// follow keeps the log of the turn, and finds the lessons and fixes that it bears out.
func (c *call) follow(log turn.Log) error {
	if !c.takesLessons() {
		return nil
	}
	switch {
	case c.request.Event == contract.EventToolCalled && c.facts.Tool != nil:
		return errors.Join(log.See(c.facts.Tool.Output, c.facts.Tool.OutputTruncated), c.readTool(log, c.facts.Tool))
	case c.inSubagent():
		return log.See(c.facts.Reply, c.facts.ReplyTruncated)
	case c.fromUser() && c.facts.Prompt != "":
		return log.Begin(c.frameID(), c.facts.Prompt)
	case c.opensFrame() && c.facts.PromptOrigin == contract.OriginContinuation:
		return log.Continue(c.frameID(), c.facts.Prompt)
	case c.opensFrame():
		return errors.Join(log.End(), log.See(c.facts.Prompt, c.facts.PromptTruncated))
	case c.endsFrame():
		log.Sweep()
		c.readTranscript()
		if !c.facts.ReplyTruncated && cmp.Or(c.facts.Outcome, contract.OutcomeCompleted) == contract.OutcomeCompleted {
			return c.readReply(log)
		}
	}
	return nil
}
