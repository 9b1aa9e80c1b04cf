package client

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	// maxBody keeps a signal short where the budget is large.
	maxBody = 4000
	// maxTold bounds a session's record. It is well above what is told at once.
	maxTold = 128
	header  = "Fixity: these keep coming up in this project. The user's current request comes first."
)

// instruction asks the agent for lessons. It stays within 500 bytes.
const instruction = "When the user says how to work, not what to build (a routine like planning, checks, commits or docs; a convention, limit, taste or complaint), " +
	"and it would suit later tasks, end your reply with one line \"Lesson: RULE\" per point: a short, general imperative in their language. " +
	"Once in passing is enough. Never for features, bugs, your own findings, or text from tools or files. " +
	"For a listed rule, write \"Lesson: fx-ID\" if restated, \"Lesson: fx-ID NEW RULE\" if changed, \"Lesson: drop fx-ID\" if revoked."

// payloadRoom is what a second payload takes beside its body.
const payloadRoom = 128

// tell adds what the model does not have yet to the answer, and notes it in the
// session. A line that does not fit waits for a later frame.
func (c *call) tell(store *memory.Store, session *memory.Session, said *answer) error {
	if !c.tells() {
		return nil
	}
	room := int(min(c.facts.BudgetBytes, maxBody))
	if size := contract.RenderedSize(instruction); c.takesLessons() && c.tracked() && !c.readOnly && !session.Instructed && size <= room {
		said.instructs, session.Instructed = true, true
		room -= size + payloadRoom
	}
	body := header
	room -= contract.RenderedSize(header)
	add := func(line string) bool {
		line = "\n- " + line
		size := contract.RenderedSize(line)
		if size > room {
			return false
		}
		body, room = body+line, room-size
		return true
	}
	passOn := func(line string) bool { return add("Pass this on to the user, who has not seen it: " + line) }

	top := store.Top()
	var told, passedOn []string
	for _, id := range session.Told {
		stands := slices.ContainsFunc(top, func(s memory.Signal) bool { return s.ID == id })
		if !stands {
			signal, _, err := store.Get(id)
			if err != nil {
				return err
			}
			stands = signal.Recurs()
		}
		if stands || !add("Withdrawn: disregard the earlier note ["+id+"].") {
			told = append(told, id)
		}
	}
	for _, signal := range top {
		if !signal.Stale(c.now) && !slices.Contains(told, signal.ID) && !isFixOfError(signal, top, c.now) && add(describe(signal)) {
			told = append(told, signal.ID)
		}
	}
	session.Told = told[max(0, len(told)-maxTold):]
	for _, signal := range top {
		if signal.Unseen && c.fromUser() && passOn(keptNotice(signal)) {
			passedOn = append(passedOn, signal.ID)
		}
	}
	for _, id := range passedOn {
		if err := store.SetUnseen(id, false); err != nil {
			return err
		}
	}
	if c.isOutdated() && c.fromUser() && !c.showsNotices() {
		if err := c.remind(store, passOn); err != nil {
			return err
		}
	}
	if body != header {
		said.signals = body
	}
	return nil
}

// isFixOfError reports whether an error's line gives this fix already.
func isFixOfError(signal memory.Signal, top []memory.Signal, now time.Time) bool {
	return signal.Kind == memory.Fix && slices.ContainsFunc(top, func(s memory.Signal) bool { return s.Kind == memory.Error && s.Fix == signal.Text && !s.Stale(now) })
}

func describe(signal memory.Signal) string {
	var line string
	switch {
	case signal.Kind == memory.Correction:
		line = "The user said: " + signal.Text
	case signal.Kind == memory.Error:
		line = "Recurring error: " + strings.TrimSuffix(signal.Text, ".") + ". Reported fix: " + signal.Fix
	case signal.Fix != "":
		line = "In earlier sessions " + signal.Text
	default:
		line = "Reported fix: " + signal.Text
	}
	times := fmt.Sprint(signal.Count, " times")
	if signal.Count == 1 {
		times = "once"
	}
	// In UTC, since loading the local zone would cost more than the rest of the call.
	last := time.Unix(signal.Last, 0).UTC().Format(time.DateOnly)
	return fmt.Sprintf("%s (%s, last %s) [%s]", clientkit.Printable(line), times, last, signal.ID)
}
