package contract

// A FailureClass is the cause of a failed call.
type FailureClass string

// The failure classes.
const (
	FailureAdapterUnavailable    FailureClass = "adapter_unavailable"
	FailureCapabilityUnsupported FailureClass = "capability_unsupported"
	FailureCapabilityDegraded    FailureClass = "capability_degraded"
	FailurePlacementUnavailable  FailureClass = "placement_unavailable"
	FailurePayloadTooLarge       FailureClass = "payload_too_large"
	FailurePayloadRejected       FailureClass = "payload_rejected"
	FailureIdentityUnavailable   FailureClass = "identity_unavailable"
	FailureTransportError        FailureClass = "transport_error"
	FailureTimeout               FailureClass = "timeout"
	FailureOperatorRequired      FailureClass = "operator_required"
	FailureStateConflict         FailureClass = "state_conflict"
	FailureInvalidRequest        FailureClass = "invalid_request"
	FailureInternalError         FailureClass = "internal_error"
)

// Values lists every FailureClass, in order.
func (FailureClass) Values() []FailureClass {
	return []FailureClass{
		FailureAdapterUnavailable, FailureCapabilityUnsupported,
		FailureCapabilityDegraded, FailurePlacementUnavailable, FailurePayloadTooLarge,
		FailurePayloadRejected, FailureIdentityUnavailable, FailureTransportError,
		FailureTimeout, FailureOperatorRequired, FailureStateConflict,
		FailureInvalidRequest, FailureInternalError,
	}
}

// A RetryClass is what must happen before a failed call is tried again.
type RetryClass string

// The retry classes.
const (
	RetrySafe             RetryClass = "safe_retry"
	RetryAfterReread      RetryClass = "retry_after_reread"
	RetryAfterReconfigure RetryClass = "retry_after_reconfigure"
	RetryAfterOperator    RetryClass = "retry_after_operator"
	RetryNever            RetryClass = "do_not_retry"
)

// Values lists every RetryClass, in order.
func (RetryClass) Values() []RetryClass {
	return []RetryClass{
		RetrySafe, RetryAfterReread, RetryAfterReconfigure,
		RetryAfterOperator, RetryNever,
	}
}

// DefaultRetry returns the retry class that applies when a client gives none.
func (c FailureClass) DefaultRetry() RetryClass {
	switch c {
	case FailureTransportError, FailureTimeout:
		return RetrySafe
	case FailureCapabilityDegraded, FailureStateConflict, FailureInternalError:
		return RetryAfterReread
	case FailureAdapterUnavailable, FailurePlacementUnavailable, FailurePayloadRejected, FailureIdentityUnavailable:
		return RetryAfterReconfigure
	case FailureOperatorRequired:
		return RetryAfterOperator
	default:
		return RetryNever
	}
}
