package session

import (
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// Usage is the size of the context now. A zero field is unknown.
type Usage struct {
	Model  string
	Tokens uint64
	Window uint64
	// CompactsAt is the size at which the harness compacts by itself, as its
	// settings, variables and defaults now stand.
	CompactsAt uint64
	// Unread names a settings file for which defaults stand in, and the cause.
	Unread string
}

// Unread returns the [Usage.Unread] for the error of reading a file, which may be nil.
func Unread(path string, err error) string {
	if err == nil {
		return ""
	}
	return path + ": " + err.Error()
}

// Observation returns the usage as a wire document, without what is unknown.
// It accepts a nil Usage.
func (u *Usage) Observation(manifest *contract.AdapterManifest, now time.Time) *contract.PressureObservation {
	observation := &contract.PressureObservation{
		AdapterID:        manifest.AdapterID,
		AdapterVersion:   manifest.AdapterVersion,
		ObservedAtEpochS: uint64(max(0, now.Unix())),
	}
	if u == nil {
		return observation
	}
	observation.ModelName = u.Model
	if u.Tokens > 0 {
		observation.TotalTokens = new(u.Tokens)
	}
	if u.Window > 0 {
		observation.ContextWindowTokens = new(u.Window)
	}
	if u.Tokens > 0 && u.Window > 0 {
		observation.ContextUsedPct = new(uint64(min(100, float64(u.Tokens)*100/float64(u.Window))))
	}
	return observation
}
