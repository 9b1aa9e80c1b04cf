package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	maxNoticeBytes = 400
	maxCauses      = 24
)

// A notice is one line for the user, shown once per session and cause.
type notice struct {
	cause, text string
}

// A fault is a claim of Lifeloop's own that failed at run time.
type fault struct {
	contract.CapabilityDegradation
	// standing is set if it will recur on every call, and so is reported once.
	standing bool
}

func stateFault(err error) fault {
	return fault{CapabilityDegradation: contract.CapabilityDegradation{
		Capability: "receipts.receipt_ledger", CurrentSupport: contract.SupportPartial,
		Evidence: "cannot use the session's state: " + err.Error(),
	}}
}

func windowFault(model string) fault {
	return fault{standing: true, CapabilityDegradation: contract.CapabilityDegradation{
		Capability: "context_pressure", CurrentSupport: contract.SupportPartial,
		Evidence: fmt.Sprintf("the context window of model %.64q is not known; set pressure_tokens in the profile", model),
	}}
}

// reportFaults raises capability.degraded for each new fault. Each leaves a
// receipt, whether or not the client subscribes.
func (c *call) reportFaults(ctx context.Context) {
	faults := c.faults
	c.faults = nil
	for _, fault := range faults {
		if fault.standing && slices.Contains(c.memory.Noticed, fault.Capability) {
			continue
		}
		manifest := c.connect().Manifest
		degradation := fault.CapabilityDegradation
		degradation.PreviousSupport = manifest.Support(fault.Capability, manifest.IntegrationModes[0])
		receipt := c.raise(ctx, contract.EventCapabilityDegraded, contract.Facts{Degradation: &degradation})
		receipt.CapabilityDegradations = append(receipt.CapabilityDegradations, degradation)
		receipt.Degrade(contract.Warning{Code: string(contract.FailureCapabilityDegraded), Message: fault.Evidence, Capability: fault.Capability})
		c.notices = append(c.notices, notice{fault.Capability, fault.Evidence})
	}
}

// raise returns the receipt of an event about Lifeloop itself.
func (c *call) raise(ctx context.Context, name contract.Event, facts contract.Facts) *contract.LifecycleReceipt {
	if c.profile.Subscribes(name) && ctx.Err() == nil {
		return c.dispatch(ctx, c.ownEvent(name), facts)
	}
	return c.add(c.ownReceipt(c.ownEvent(name)), time.Now(), 0)
}

// noticeShortfall tells the user of a failed call or a refused payload.
func (c *call) noticeShortfall(receipt *contract.LifecycleReceipt) {
	refused := slices.ContainsFunc(receipt.PayloadReceipts, func(p contract.PayloadReceipt) bool { return p.Status == contract.PayloadSkipped })
	if receipt.Status != contract.StatusFailed && (receipt.Status != contract.StatusDegraded || !refused) {
		return
	}
	for _, warning := range receipt.Warnings {
		if class := contract.FailureClass(warning.Code); receipt.FailureClass != nil && class == *receipt.FailureClass ||
			class == contract.FailurePayloadTooLarge || class == contract.FailurePlacementUnavailable {
			c.notices = append(c.notices, notice{warning.Code, fmt.Sprintf("at %s, %s", receipt.Event, warning.Message)})
			return
		}
	}
}

// takeNotice returns what the user should be shown now. What this hook cannot
// show is kept for one that can.
func (c *call) takeNotice() string {
	show := c.hook.Notifies && !c.responded
	fresh := slices.DeleteFunc(c.notices, func(n notice) bool { return slices.Contains(c.memory.Noticed, n.cause) })
	if c.notices = nil; len(fresh) == 0 && (!show || c.memory.Unsaid == "") {
		return ""
	}
	var lines []string
	c.remember(func(m *memory) {
		if m.Unsaid != "" {
			lines = append(lines, m.Unsaid)
		}
		for _, n := range fresh {
			if !slices.Contains(m.Noticed, n.cause) {
				m.Noticed = append(m.Noticed[max(0, len(m.Noticed)+1-maxCauses):], n.cause)
				lines = append(lines, fmt.Sprintf("lifeloop: %s: %s (see `lifeloop doctor`)", c.profile.ID, cut(screen.Line(n.text), maxNoticeBytes)))
			}
		}
		if m.Unsaid = ""; !show && len(lines) > 0 {
			m.Unsaid = lines[0]
		}
	})
	if !show {
		return ""
	}
	return strings.Join(lines, "\n")
}
