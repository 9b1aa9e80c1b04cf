package hook

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// The payload kinds. A dispatch's payload id is its own, and a message's is
// its number after inboxPrefix, which is how a receipt leads back to them.
const (
	kindPacket   = "sprint.packet"
	kindDispatch = "sprint.dispatch"
	kindReminder = "sprint.reminder" // a dispatch again, which needs no receipt
	kindNotice   = "sprint.notice"
	kindInbox    = "sprint.inbox"
	inboxPrefix  = "inbox-"
)

// brief gives a fresh context the packet, and the dispatch that it is to work on.
func (c *call) brief() (*contract.CallbackResponse, error) {
	state, err := c.gateway.Store.State()
	if err != nil || !state.Working() {
		return nil, err
	}
	out := outgoing{room: int(c.facts.BudgetBytes)}
	out.addWork(&state, c.holdsDispatch(&state), contract.PlacementDeveloperEquivalentFrame, contract.PlacementPrePromptFrame)
	return out.response(), nil
}

func (c *call) openTurn() (*contract.CallbackResponse, error) {
	state, err := c.meter()
	if err != nil {
		return nil, err
	}
	state = c.claim(state)
	out := outgoing{room: int(c.facts.BudgetBytes)}
	if notice := turnNotice(&state); notice != "" {
		out.add("notice", kindNotice, notice, contract.PlacementPrePromptFrame)
	}
	if c.holdsDispatch(&state) && (state.Outbox.Sent == "" || state.Outbox.Recovering) {
		// The packet goes too: it may have been frozen or revised in mid-session.
		out.addWork(&state, true, contract.PlacementPrePromptFrame)
	}
	// The agent has not seen a failure that it could not be sent back for.
	unseen := state.Checking.Run.Verdict() == machine.Fail && c.facts.PromptOrigin != contract.OriginContinuation
	if unseen && c.doesShortSprint(&state) && state.Checking.Session == c.sessionKey() {
		body := "The sprint's checks failed when they last ran.\n" + report.RepairBrief(c.gateway, state)
		out.add("failure", kindNotice, body, contract.PlacementPrePromptFrame)
	}
	for _, message := range state.Project.Inbox {
		body := fmt.Sprintf("Message %d from the sprint's operator: %s", message.ID, message.Text)
		if !out.add(inboxPrefix+strconv.Itoa(message.ID), kindInbox, body, contract.PlacementPrePromptFrame) {
			break // the rest wait for the next turn, in order
		}
	}
	return out.response(), nil
}

func (c *call) holdsDispatch(s *machine.State) bool {
	return s.Lease() == c.executor && s.Status == machine.Active && !s.Stopped()
}

func turnNotice(s *machine.State) string {
	switch {
	case !s.Working():
		return ""
	case s.Status == machine.Paused:
		return "The sprint is PAUSED. Do no work on it until the root resumes it."
	case s.Stopped():
		return "An accepted sprint is REOPENED, so work on this one stops. Tell the user."
	case s.Exhausted() != "" && s.Lease() != "":
		return "The sprint's budget of " + s.Exhausted() + " is spent. Stop, and stage a report: BLOCKED, unless the work is done."
	case len(s.Strays) > 0 && s.Lease() != "":
		// Not every harness can send an agent back, and none does so twice in a turn.
		return fmt.Sprintf("At the last turn's end, these paths differed outside the sprint's write boundary, which bars acceptance: %q.", s.Strays)
	}
	return ""
}

// outgoing gathers the payloads that fit one answer.
type outgoing struct {
	room     int
	payloads []contract.PayloadEnvelope
}

func (o *outgoing) addWork(s *machine.State, withDispatch bool, packetPlacements ...contract.Placement) {
	p, dispatch := s.Frozen.Packet, ""
	if withDispatch {
		dispatch = report.DispatchBrief(p, s.Outbox)
	}
	brief := report.PacketBrief(p)
	if contract.RenderedSize(brief+dispatch)+payloadOverhead > o.room {
		reader := "the sprint tool status"
		if p.Short() {
			reader = "`lifeloop-sprint status --json`"
		}
		brief = fmt.Sprintf("Sprint packet %s, version %d, is too long to show here. Read it with %s before any work.", p.ID, p.Version, reader)
	}
	o.add("packet", kindPacket, brief, packetPlacements...)
	if withDispatch {
		kind := kindDispatch
		if s.Outbox.Sent != "" {
			kind = kindReminder
		}
		o.add(s.Outbox.ID, kind, dispatch, contract.PlacementPrePromptFrame)
	}
}

// payloadOverhead is more than any of these payloads takes besides its body.
const payloadOverhead = 96

// add leaves out a body that does not fit, unless it is the first: then
// Lifeloop refuses it, and the receipt tells the operator why.
func (o *outgoing) add(id, kind, body string, placements ...contract.Placement) bool {
	size := contract.RenderedSize(body)
	if size > o.room && len(o.payloads) > 0 {
		return false
	}
	o.room -= size + payloadOverhead
	o.payloads = append(o.payloads, contract.NewPayload(gateway.ClientID, id, kind, body, placements...))
	return true
}

func (o *outgoing) response() *contract.CallbackResponse { return contract.NewResponse(o.payloads...) }

// acknowledge records what a receipt proves to have reached the agent.
func (c *call) acknowledge() (*contract.CallbackResponse, error) {
	receipt := c.facts.Receipt
	var messages []int
	for _, payload := range receipt.PayloadReceipts {
		delivered := payload.Status == contract.PayloadDelivered
		switch {
		case payload.PayloadKind == kindInbox && delivered && receipt.Status == contract.StatusDelivered:
			if id, err := strconv.Atoi(strings.TrimPrefix(payload.PayloadID, inboxPrefix)); err == nil {
				messages = append(messages, id)
			}
		case payload.PayloadKind == kindDispatch:
			sent := machine.Op{Kind: machine.RecordRouteSent, Dispatch: payload.PayloadID, Text: "receipt " + receipt.ReceiptID}
			if !delivered || receipt.Status == contract.StatusFailed {
				sent.Text, sent.Failure = "", fmt.Sprintf("Lifeloop could not deliver the dispatch to %s", receipt.AdapterID)
			}
			if _, err := c.record(sent); err != nil {
				return nil, err
			}
		}
	}
	if len(messages) == 0 {
		return nil, nil
	}
	_, err := c.record(machine.Op{Kind: machine.InboxAck, Messages: messages})
	return nil, err
}
