package hook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// The time for all the checks at a stop. Each leaves some of its profile's timeout for git.
const (
	DefaultCheckTime    = 90 * time.Second
	oldProfileCheckTime = 3 * time.Second
)

// claim gives a short sprint to this session if none has it yet, or if the user
// asks for it by name.
func (c *call) claim(state machine.State) machine.State {
	asked := c.facts.PromptOrigin == contract.OriginUser && namesSprint(c.facts.Prompt)
	if !c.doesShortSprint(&state) || state.Checking.Session != "" && !asked {
		return state
	}
	return c.note(state, machine.Op{Kind: machine.Claim, Session: c.sessionKey()})
}

func namesSprint(prompt string) bool {
	return slices.ContainsFunc(strings.Fields(prompt), func(word string) bool {
		return strings.EqualFold(strings.Trim(word, `.,;:!?"'`), "sprint")
	})
}

func (c *call) doesShortSprint(s *machine.State) bool {
	return s.Working() && s.Frozen.Packet.Short() && s.Outbox.Target == c.executor && s.Status == machine.Active && !s.Stopped()
}

// stop checks a short sprint's work at the end of a turn. Another session's
// turn costs no budget, and is checked only if the work tree has changed.
func (c *call) stop(state machine.State) (*contract.CallbackResponse, error) {
	state = c.claim(state)
	own := state.Checking.Session == c.sessionKey()
	if own {
		turn, err := c.record(machine.Op{Kind: machine.RecordTurn, Event: c.eventKey(), Session: c.sessionKey(), Tokens: c.tokens()})
		if err != nil || !turn.Changed {
			return nil, err
		}
	}
	if !c.completed() || !c.doesShortSprint(&state) {
		return nil, nil
	}
	if due := state.Checking.Due || state.Checking.Tree == ""; !own || !due {
		if moved, err := c.gateway.Moved(c.ctx, state); err != nil || !moved {
			return nil, err
		}
	}
	within := c.checkTime
	if c.oldProfile() {
		within = min(within, oldProfileCheckTime)
	}
	checked, err := c.submit(gateway.Request{Op: machine.Op{Kind: machine.Check}, Within: within})
	if err != nil || !checked.Changed {
		return nil, err
	}
	if !c.canContinue(&state) {
		return c.tell(report.StopNotice(checked.State, own)), nil
	}
	sent, err := c.record(machine.Op{Kind: machine.SendBack, Session: c.sessionKey()})
	if err != nil || !sent.Changed {
		return c.tell(report.StopNotice(checked.State, own)), err
	}
	response := contract.NewResponse()
	return response, response.SetDirective(contract.Directive{
		Action: contract.ActionContinue,
		Reason: fmt.Sprintf("The sprint is not done. This is repair %d of %d.\n%s",
			sent.Spent.Repairs, *sent.Frozen.Packet.Budget.Repairs, report.RepairBrief(c.gateway, sent.State)),
	})
}

func (c *call) oldProfile() bool { return c.request.SchemaVersion == string(contract.WireV02) }

// canContinue keeps a repair from being spent on a continue that Lifeloop would refuse.
func (c *call) canContinue(before *machine.State) bool {
	if left := c.facts.ContinuesLeft; left != nil {
		return *left > 0
	}
	// A profile with no max_continues has one in a turn, and is not told when
	// that is used. The first in the sprint is sure to be free.
	adapter, _ := contract.WireV04.Adapter(c.request.AdapterID)
	return before.Spent.Repairs == 0 && adapter.Manifest.Directives[contract.ActionContinue].Support == contract.SupportNative
}

// tell shows the user a notice.
func (c *call) tell(text string) *contract.CallbackResponse {
	return contract.NewResponse(contract.NewPayload(gateway.ClientID, "checks", kindNotice, text, contract.PlacementSideChannelContext))
}
