package client

import (
	"cmp"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/turn"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// takesLessons reports whether a lesson could be traced to its source. A profile
// on lifeloop.v0.2 is shown no tool's output, so it neither asks for any nor keeps any.
func (c *call) takesLessons() bool {
	return c.request.HarnessSessionID != "" && cmp.Or(c.request.SchemaVersion, contract.SchemaVersion) != contract.SchemaVersion
}

// showsTools reports whether the harness tells of tool calls at all.
func (c *call) showsTools() bool {
	adapter, known := contract.WireV04.Adapter(c.request.AdapterID)
	return known && adapter.Manifest.Support(string(contract.EventToolCalled), c.request.IntegrationMode) != contract.SupportUnavailable
}

// readReply takes the lessons that end the reply of a turn that the user began.
func (c *call) readReply(log turn.Log) error {
	lessons := notice.Lessons(c.facts.Reply)
	if c.taught = len(lessons) > 0; !c.taught {
		return nil
	}
	evidence, err := log.Evidence(c.frameID())
	if evidence == nil {
		c.refuse("no record shows that you began this turn")
		return err
	}
	evidence.Suspect = evidence.Suspect || !c.showsTools()
	seen := c.occurrence(sourceReply, evidence.Frame, "")
	for _, lesson := range lessons {
		rule, err := notice.Rule(cmp.Or(lesson.Text, lesson.Line))
		switch {
		case !evidence.FromUser(cmp.Or(lesson.Text, lesson.Line)):
			c.refuse("it may have come from a tool's output or a subagent, and not from you")
		case err != nil:
			c.refuse(err.Error())
		default:
			c.findings = append(c.findings, func(store *memory.Store, said *answer) error { return keep(store, said, lesson, rule, seen) })
		}
	}
	return nil
}

// refuse tells the user, who has seen the lesson in the reply, that it does not stand.
func (c *call) refuse(why string) {
	c.warn("lesson_refused", "a lesson was not kept: "+why)
	c.findings = append(c.findings, func(_ *memory.Store, said *answer) error {
		said.notify("refused", "Fixity did not keep the lesson: "+why+". To state a rule yourself, run: lifeloop-fixity add TEXT")
		return nil
	})
}

// keep stores a lesson, or does as it says with the signal that it names.
func keep(store *memory.Store, said *answer, lesson notice.Lesson, rule notice.Correction, seen memory.Occurrence) error {
	var named memory.Signal
	if lesson.ID != "" {
		var err error
		if named, _, err = store.Get(lesson.ID); err != nil {
			return err
		}
	}
	alike, agree := notice.GistOf(lesson.Text).Compare(notice.GistOf(named.Text))
	switch {
	case !named.Recurs(): // the agent was never told it
	case !lesson.Drop && (lesson.Text == "" || alike && agree && named.Kind != memory.Correction):
		return store.Repeat(named, seen)
	case !agree:
		said.notifyDropped(named)
		if err := store.Forget(named.ID); err != nil {
			return err
		}
		_ = store.Rerank() // the next in rank moves up; damage elsewhere need not stop this
	}
	if lesson.Text == "" {
		return nil
	}
	signal, news, err := store.State(rule, lesson.ID != "", seen)
	for _, old := range store.Overturned() {
		said.notifyDropped(old)
	}
	if news {
		said.notify(keptPrefix+signal.ID, keptNotice(signal))
	}
	return err
}
