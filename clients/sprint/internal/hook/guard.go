package hook

import (
	"github.com/lifeloop-dev/lifeloop/contract"
)

// These bound the guard's time. The diff catches what it passes over.
const (
	maxGuardedPaths = 2000
	maxPathBytes    = 4096
)

// guard denies an edit that would bar acceptance, whichever session or subagent makes it.
func (c *call) guard() (*contract.CallbackResponse, error) {
	state, err := c.gateway.Store.State()
	if err != nil || !state.Working() {
		return nil, err
	}
	paths := c.facts.Tool.Paths
	for _, file := range paths[:min(len(paths), maxGuardedPaths)] {
		if len(file) > maxPathBytes {
			continue
		}
		if why := c.gateway.Forbids(state.Frozen, file); why != "" {
			response := contract.NewResponse()
			return response, response.SetDirective(contract.Directive{
				Action: contract.ActionDeny,
				Reason: "A sprint is open here, and " + why + ". A change there, by any means, fails the sprint. " +
					"If the work needs it, stop and tell the user.",
			})
		}
	}
	return nil, nil
}
