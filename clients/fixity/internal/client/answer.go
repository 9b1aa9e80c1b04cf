package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// keptPrefix starts the payload id of a new lesson's notice. The signal's id follows.
const keptPrefix = "kept-"

// An answer is what a call has to say to the model and to the user.
type answer struct {
	instructs bool
	signals   string
	notices   []contract.PayloadEnvelope
}

// notify adds a line for the user. Where the harness cannot show it, the receipt says so.
func (a *answer) notify(payloadID, line string) {
	if !slices.ContainsFunc(a.notices, func(p contract.PayloadEnvelope) bool { return p.PayloadID == payloadID }) {
		a.notices = append(a.notices, contract.NewPayload(clientID, payloadID, kindNotice, line, contract.PlacementSideChannelContext, contract.PlacementReceiptOnly))
	}
}

func (a *answer) notifyDropped(signal memory.Signal) {
	a.notify("dropped-"+signal.ID, fmt.Sprintf("Fixity dropped: “%s” To bring it back, run: lifeloop-fixity add TEXT", clientkit.Printable(signal.Text)))
}

func keptNotice(signal memory.Signal) string {
	return fmt.Sprintf("Fixity will tell later sessions: “%s” To drop it, run: lifeloop-fixity forget %s", clientkit.Printable(signal.Text), signal.ID)
}

// readReceipt notes each new lesson whose notice did not reach the user, so that
// the agent is asked to pass it on.
func (c *call) readReceipt() {
	if c.facts.Receipt == nil {
		return
	}
	for _, payload := range c.facts.Receipt.PayloadReceipts {
		id, isKept := strings.CutPrefix(payload.PayloadID, keptPrefix)
		if isKept && payload.PayloadKind == kindNotice && payload.Status != contract.PayloadDelivered {
			c.findings = append(c.findings, func(store *memory.Store, _ *answer) error { return store.SetUnseen(id, true) })
		}
	}
}

func (c *call) response(said answer) *contract.CallbackResponse {
	placements := []contract.Placement{contract.PlacementPrePromptFrame}
	if c.startsContext() {
		placements = slices.Insert(placements, 0, contract.PlacementDeveloperEquivalentFrame)
	}
	var payloads []contract.PayloadEnvelope
	if said.signals != "" {
		payloads = append(payloads, contract.NewPayload(clientID, "fixity-"+memory.Digest(said.signals), kindSignal, said.signals, placements...))
	}
	if said.instructs {
		payloads = append(payloads, contract.NewPayload(clientID, "fixity-lessons", kindInstruction, instruction, placements...))
	}
	if c.readOnly && c.taught {
		said.notify("unsaved", "Fixity could not keep the lesson, since its state folder cannot be written. Run: lifeloop doctor")
	}
	response := contract.NewResponse(append(payloads, said.notices...)...)
	if c.degraded {
		response.Status = contract.StatusDegraded
	}
	response.Warnings = c.warnings
	return response
}
