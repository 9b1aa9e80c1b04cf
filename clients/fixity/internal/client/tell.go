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
	maxBody = 2000
	// maxTold bounds a session's record. It is well above what is told at once.
	maxTold = 128
	header  = "Fixity: these keep coming up in this project. The user's current request comes first."
)

// tell returns the body for the model, or "", and notes in the session what it
// holds. A line that does not fit waits for a later frame.
func (c *call) tell(store *memory.Store, session *memory.Session) (string, error) {
	if c.facts.BudgetBytes == 0 {
		return "", nil
	}
	body := header
	room := int(min(c.facts.BudgetBytes, maxBody)) - contract.RenderedSize(header)
	add := func(line string) bool {
		line = "\n- " + line
		size := contract.RenderedSize(line)
		if size > room {
			return false
		}
		body, room = body+line, room-size
		return true
	}

	top := store.Top()
	var told []string
	for _, id := range session.Told {
		stands := slices.ContainsFunc(top, func(s memory.Signal) bool { return s.ID == id })
		if !stands {
			signal, _, err := store.Get(id)
			if err != nil {
				return "", err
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
	if body == header {
		return "", nil
	}
	return body, nil
}

// isFixOfError reports whether an error's line gives this fix already.
func isFixOfError(signal memory.Signal, top []memory.Signal, now time.Time) bool {
	return signal.Kind == memory.Fix && slices.ContainsFunc(top, func(s memory.Signal) bool { return s.Fix == signal.Text && !s.Stale(now) })
}

func describe(signal memory.Signal) string {
	var line string
	switch signal.Kind {
	case memory.Correction:
		line = "The user said: " + signal.Text
	case memory.Error:
		line = "Recurring error: " + signal.Text
	default:
		line = "Reported fix: " + signal.Text
	}
	if signal.Fix != "" {
		line = strings.TrimSuffix(line, ".") + ". Reported fix: " + signal.Fix
	}
	// In UTC, since loading the local zone would cost more than the rest of the call.
	last := time.Unix(signal.Last, 0).UTC().Format(time.DateOnly)
	return fmt.Sprintf("%s (%d times, last %s) [%s]", clientkit.Printable(line), signal.Count, last, signal.ID)
}
