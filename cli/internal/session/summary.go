package session

import (
	"slices"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// WantsSummary reports whether a profile's client is given the harness's own
// summary of a compaction.
func WantsSummary(profile *profiles.Profile) bool {
	return profile.Speaks() != contract.WireV02 && profile.Subscribes(contract.EventContextCompacted)
}

// addSummary gives the harness's latest summary to the plan's last compaction.
func (p *Plan) addSummary() {
	for i, event := range slices.Backward(p.Events) {
		if event.Name == contract.EventContextCompacted && p.sources.Summary != nil {
			p.Events[i].Message = p.sources.Summary()
			return
		}
	}
}

// OffersAgain reports whether the client has missed a start or a compaction that
// a later call will raise again.
func (d *Draft) OffersAgain() bool { return new(missed).settle(d) }
