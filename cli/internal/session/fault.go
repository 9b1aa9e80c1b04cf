package session

import (
	"fmt"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Fault is a claim of Lifeloop's own that failed at run time.
type Fault struct {
	capability string
	evidence   string
	// recurs is set if every call will meet it, and so it is reported once.
	recurs bool
}

// The claims that a transcript is read for.
const (
	pressureCapability = "context_pressure"
	standingCapability = string(contract.EventSessionStarted)
)

// StateFault returns the fault for stored state that cannot be used.
func StateFault(err error) Fault {
	return Fault{capability: "receipts.receipt_ledger", evidence: "cannot use the session's state: " + err.Error()}
}

func windowFault(model string) Fault {
	return Fault{
		capability: pressureCapability, recurs: true,
		evidence: fmt.Sprintf("the context window of model %.64q is not known; set pressure_tokens in the profile", model),
	}
}

// settingsFaults returns the fault of the first figure that lacks its settings.
func settingsFaults(figures ...*Usage) []Fault {
	for _, usage := range figures {
		if usage != nil && usage.Unread != "" {
			return []Fault{{
				capability: pressureCapability, recurs: true,
				evidence: "pressure is judged by the default compaction settings, since Lifeloop cannot use " + usage.Unread,
			}}
		}
	}
	return nil
}

func transcriptFault(capability string, err error) Fault {
	return Fault{
		capability: capability, recurs: true,
		evidence: fmt.Sprintf("the transcript is in a form that this Lifeloop does not understand (%v); upgrade Lifeloop", err),
	}
}

func conflictFault(entry string) Fault {
	return Fault{
		capability: "receipts.lifeloop_synthesized", recurs: true,
		evidence: fmt.Sprintf("%s was not run, since a different profile with the same id has answered this call; give each its own id", entry),
	}
}

// degradation returns the fault as the wire describes it.
func (f Fault) degradation(manifest *contract.AdapterManifest) *contract.CapabilityDegradation {
	return &contract.CapabilityDegradation{
		Capability:      f.capability,
		PreviousSupport: manifest.Support(f.capability, manifest.IntegrationModes[0]),
		CurrentSupport:  contract.SupportPartial,
		Evidence:        f.evidence,
	}
}
