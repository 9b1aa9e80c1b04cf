package contract

import "encoding/json"

// A PressureObservation says how full the model's context is. A figure that
// is not known to be right is left unset.
type PressureObservation struct {
	AdapterID           string          `json:"adapter_id"`
	AdapterVersion      string          `json:"adapter_version,omitempty"`
	ObservedAtEpochS    uint64          `json:"observed_at_epoch_s"`
	ModelName           string          `json:"model_name,omitempty"`
	TotalTokens         *uint64         `json:"total_tokens,omitempty"` // in the context now, not over the session's life
	ContextWindowTokens *uint64         `json:"context_window_tokens,omitempty"`
	ContextUsedPct      *uint64         `json:"context_used_pct,omitempty"`
	CompactionSignal    *bool           `json:"compaction_signal,omitempty"`
	Usage               json.RawMessage `json:"usage,omitempty"` // any object
}

func (o *PressureObservation) check(v validator) {
	v.id("adapter_id", o.AdapterID)
	v.object("usage", o.Usage)
}
