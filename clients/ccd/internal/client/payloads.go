package client

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	kindInstruction = "instruction_frame"
	kindAudit       = "audit_record"

	// unstatedBudget is for a host that gives no budget_bytes.
	unstatedBudget = 8000
)

// The actions of audit records.
const (
	turnRecorded    = "turn_recorded"
	noteRequested   = "note_requested"
	noteSaved       = "note_saved"
	stateSaved      = "state_saved"
	summarySaved    = "summary_saved"
	handoffReturned = "handoff_returned"
)

// An auditRecord says what was done, and holds none of the user's text.
type auditRecord struct {
	Action  string `json:"action"`
	Digest  string `json:"digest,omitempty"`
	Trimmed bool   `json:"trimmed,omitempty"`
}

// audit names the action in the payload's id too, since a receipt has no body.
func (c *call) audit(record auditRecord) {
	body, _ := json.Marshal(record) // strings always encode
	c.payloads = append(c.payloads,
		contract.NewPayload(handoff.ClientID, "ccd."+record.Action, kindAudit, string(body), contract.PlacementReceiptOnly))
}

func (c *call) instruct(id, body string, placements ...contract.Placement) {
	c.payloads = append(c.payloads, contract.NewPayload(handoff.ClientID, id, kindInstruction, body, placements...))
}

func (c *call) instructs() bool {
	return slices.ContainsFunc(c.payloads, func(p contract.PayloadEnvelope) bool { return p.PayloadKind == kindInstruction })
}

func (c *call) warn(code, format string, args ...any) {
	c.warnings = append(c.warnings, contract.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// budget tells a budget of 0, where nothing can be injected, from none stated.
func (c *call) budget() int {
	stated := struct {
		Bytes uint64 `json:"budget_bytes"`
	}{unstatedBudget}
	_ = json.Unmarshal(c.request.Metadata, &stated) // absent, or already read as Facts
	return int(min(stated.Bytes, math.MaxInt32))
}

func (c *call) handOver(h *handoff.Handoff) {
	if h.Empty() {
		return
	}
	status, err := worktree.Read(c.tree)
	if err != nil {
		c.warn("changes_unknown", "the handoff lists no changed files: %v", err)
	}
	budget := c.budget()
	body, trimmed := h.Render(c.session, status, budget)
	if body == "" {
		c.warn("no_room", "no part of the handoff fits in %d bytes", budget)
		return
	}
	c.instruct("ccd.handoff", body, contract.PlacementDeveloperEquivalentFrame, contract.PlacementPrePromptFrame)
	c.audit(auditRecord{Action: handoffReturned, Digest: contract.Digest(body), Trimmed: trimmed})
}
