package router

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Need is a capability that a client asks of a harness.
type Need struct {
	// Capability is one of [contract.Wire.Capabilities].
	Capability string               `json:"capability"`
	Level      contract.Requirement `json:"level"`
	// Desired is the least support that will do. The default is synthesized.
	Desired contract.Support `json:"desired,omitempty"`
}

// A Shortfall is a need that a harness does not satisfy.
type Shortfall struct {
	Need    Need
	Support contract.Support
	Outcome contract.NegotiationOutcome
}

// String says what is lacking.
func (s Shortfall) String() string {
	return fmt.Sprintf("%s is %s at %s or better, but here it is %s",
		s.Need.Capability, s.Need.Level, s.Need.Desired, s.Support)
}

// Negotiate compares needs with a manifest. It returns the worst outcome, and
// the shortfalls, worst first.
func Negotiate(manifest *contract.AdapterManifest, mode contract.IntegrationMode, needs []Need) (contract.NegotiationOutcome, []Shortfall) {
	var shortfalls []Shortfall
	for _, need := range needs {
		need.Desired = cmp.Or(need.Desired, contract.SupportSynthesized)
		support := manifest.Support(need.Capability, mode)
		if outcome := judge(need, support); outcome != contract.NegotiationSatisfied {
			shortfalls = append(shortfalls, Shortfall{need, support, outcome})
		}
	}
	if len(shortfalls) == 0 {
		return contract.NegotiationSatisfied, nil
	}
	slices.SortStableFunc(shortfalls, func(a, b Shortfall) int { return severity(b.Outcome) - severity(a.Outcome) })
	return shortfalls[0].Outcome, shortfalls
}

// FailureOf returns the failure class of an outcome that stops the call.
func FailureOf(outcome contract.NegotiationOutcome) (class contract.FailureClass, stops bool) {
	switch outcome {
	case contract.NegotiationUnsupported:
		return contract.FailureCapabilityUnsupported, true
	case contract.NegotiationRequiresOperator:
		return contract.FailureOperatorRequired, true
	default:
		return "", false
	}
}

func judge(need Need, support contract.Support) contract.NegotiationOutcome {
	switch {
	case strength(support) >= strength(need.Desired), need.Level == contract.RequirementOptional:
		return contract.NegotiationSatisfied
	case need.Level == contract.RequirementPreferred:
		return contract.NegotiationDegraded
	case support == contract.SupportManual:
		return contract.NegotiationRequiresOperator
	default:
		return contract.NegotiationUnsupported
	}
}

func strength(support contract.Support) int {
	return slices.Index([]contract.Support{
		contract.SupportUnavailable, contract.SupportManual, contract.SupportPartial,
		contract.SupportSynthesized, contract.SupportNative,
	}, support)
}

func severity(outcome contract.NegotiationOutcome) int {
	return slices.Index([]contract.NegotiationOutcome{
		contract.NegotiationDegraded, contract.NegotiationRequiresOperator, contract.NegotiationUnsupported,
	}, outcome)
}

// negotiate records each shortfall on the receipt.
func (r *Router) negotiate(manifest *contract.AdapterManifest, receipt *contract.LifecycleReceipt) {
	_, shortfalls := Negotiate(manifest, receipt.IntegrationMode, r.Needs)
	for _, shortfall := range shortfalls {
		if class, stops := FailureOf(shortfall.Outcome); stops {
			receipt.Fail(class, shortfall.String())
		} else {
			receipt.Degrade(contract.Warning{Code: string(contract.FailureCapabilityDegraded), Message: shortfall.String()})
		}
		receipt.Warnings[len(receipt.Warnings)-1].Capability = shortfall.Need.Capability
		receipt.CapabilityDegradations = append(receipt.CapabilityDegradations, contract.CapabilityDegradation{
			Capability:      shortfall.Need.Capability,
			PreviousSupport: shortfall.Need.Desired,
			CurrentSupport:  shortfall.Support,
			Evidence:        "manifest " + manifest.AdapterID + "@" + manifest.AdapterVersion,
		})
	}
}
