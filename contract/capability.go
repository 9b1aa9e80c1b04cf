package contract

// An IntegrationMode is how Lifeloop is attached to a harness.
type IntegrationMode string

// The integration modes.
const (
	ModeManualSkill      IntegrationMode = "manual_skill"
	ModeLauncherWrapper  IntegrationMode = "launcher_wrapper"
	ModeNativeHook       IntegrationMode = "native_hook"
	ModeReferenceAdapter IntegrationMode = "reference_adapter"
	ModeTelemetryOnly    IntegrationMode = "telemetry_only"
)

// Values lists every IntegrationMode, in order.
func (IntegrationMode) Values() []IntegrationMode {
	return []IntegrationMode{
		ModeManualSkill, ModeLauncherWrapper, ModeNativeHook, ModeReferenceAdapter,
		ModeTelemetryOnly,
	}
}

// Support is how far a harness provides a capability.
type Support string

// The levels of support. From strongest to weakest they are native,
// synthesized, partial, manual and unavailable.
const (
	SupportNative      Support = "native"
	SupportSynthesized Support = "synthesized"
	SupportManual      Support = "manual"
	SupportPartial     Support = "partial"
	SupportUnavailable Support = "unavailable"
)

// Values lists every Support, in order.
func (Support) Values() []Support {
	return []Support{
		SupportNative, SupportSynthesized, SupportManual, SupportPartial,
		SupportUnavailable,
	}
}

// A Requirement is how much a capability or a placement matters to a client.
type Requirement string

// The requirements.
const (
	RequirementRequired  Requirement = "required"
	RequirementPreferred Requirement = "preferred"
	RequirementOptional  Requirement = "optional"
)

// Values lists every Requirement, in order.
func (Requirement) Values() []Requirement {
	return []Requirement{RequirementRequired, RequirementPreferred, RequirementOptional}
}

// A NegotiationOutcome is how a client's needs compare with a manifest.
type NegotiationOutcome string

// The negotiation outcomes.
const (
	NegotiationSatisfied        NegotiationOutcome = "satisfied"
	NegotiationDegraded         NegotiationOutcome = "degraded"
	NegotiationUnsupported      NegotiationOutcome = "unsupported"
	NegotiationRequiresOperator NegotiationOutcome = "requires_operator"
)

// Values lists every NegotiationOutcome, in order.
func (NegotiationOutcome) Values() []NegotiationOutcome {
	return []NegotiationOutcome{
		NegotiationSatisfied, NegotiationDegraded, NegotiationUnsupported,
		NegotiationRequiresOperator,
	}
}

// A ManifestPlacement is a place where a harness accepts text.
type ManifestPlacement string

// The manifest placements.
const (
	ManifestPreSession       ManifestPlacement = "pre_session"
	ManifestPreFrameLeading  ManifestPlacement = "pre_frame_leading"
	ManifestPreFrameTrailing ManifestPlacement = "pre_frame_trailing"
	ManifestToolResult       ManifestPlacement = "tool_result"
	ManifestManualOperator   ManifestPlacement = "manual_operator"
)

// Values lists every ManifestPlacement, in order.
func (ManifestPlacement) Values() []ManifestPlacement {
	return []ManifestPlacement{
		ManifestPreSession, ManifestPreFrameLeading, ManifestPreFrameTrailing,
		ManifestToolResult, ManifestManualOperator,
	}
}

// An AdapterRole is the part that a harness plays in a piece of work.
type AdapterRole string

// The adapter roles.
const (
	RolePrimaryWorker AdapterRole = "primary_worker"
	RoleWorker        AdapterRole = "worker"
	RoleSupervisor    AdapterRole = "supervisor"
	RoleObserver      AdapterRole = "observer"
)

// Values lists every AdapterRole, in order.
func (AdapterRole) Values() []AdapterRole {
	return []AdapterRole{RolePrimaryWorker, RoleWorker, RoleSupervisor, RoleObserver}
}

// Conformance says whether a manifest rests on runs of the real harness.
type Conformance string

// The conformance levels.
const (
	ConformanceV1  Conformance = "v1_conformance"
	ConformancePre Conformance = "pre_conformance"
)

// Values lists every Conformance, in order.
func (Conformance) Values() []Conformance {
	return []Conformance{ConformanceV1, ConformancePre}
}
