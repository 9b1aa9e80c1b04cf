package hook

import (
	"crypto/rand"
	"encoding/json"
	"fmt"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// tickMetadata is what a scheduler may put in a tick's request.
type tickMetadata struct {
	ProjectDir       string `json:"project_dir,omitempty"`
	TransportFailure string `json:"transport_failure,omitempty"`
}

// NewTick returns a supervisor.tick for `lifeloop event invoke`.
func NewTick(adapter contract.AdapterManifest, projectDir, transportFailure string) *contract.DispatchEnvelope {
	metadata, _ := json.Marshal(tickMetadata{projectDir, transportFailure}) // strings always encode
	id := rand.Text()
	return &contract.DispatchEnvelope{
		SchemaVersion: contract.SchemaVersion,
		Request: contract.CallbackRequest{
			SchemaVersion:   contract.SchemaVersion,
			Event:           contract.EventSupervisorTick,
			EventID:         "tick_" + id,
			AdapterID:       adapter.AdapterID,
			AdapterVersion:  adapter.AdapterVersion,
			IntegrationMode: adapter.IntegrationModes[0],
			InvocationID:    "inv_" + id,
			Metadata:        metadata,
		},
	}
}

// tick answers with the status that it read back. A pause that needs the
// operator is a degraded receipt, so that the scheduler can see it.
func (c *call) tick() (*contract.CallbackResponse, error) {
	var metadata map[string]json.RawMessage // a struct would match a key in any case
	var failure string
	_ = json.Unmarshal(c.request.Metadata, &metadata) // absent, or already read as Facts
	if text, ok := metadata["transport_failure"]; ok {
		if err := json.Unmarshal(text, &failure); err != nil {
			return nil, fmt.Errorf("request metadata: transport_failure: %w", err)
		}
	}
	result, err := c.gateway.Do(c.ctx, gateway.Request{Op: machine.Op{
		Kind: machine.Heartbeat, Actor: host(), Event: c.eventKey(), Failure: fmt.Sprintf("%.400s", failure),
	}})
	if err != nil {
		return nil, err
	}
	response := contract.NewResponse()
	switch {
	case result.Sprint == 0:
		response.Status = contract.StatusSkipped
		response.Warnings = []contract.Warning{{Code: "no_sprint", Message: "there is no sprint in " + c.gateway.Root}}
	case result.Status == machine.Paused && result.Working():
		response.Status = contract.StatusDegraded
		response.Warnings = []contract.Warning{{Code: "sprint_paused", Message: "paused by the transport failure: " + result.TransportFailure}}
	}
	response.Metadata, err = json.Marshal(struct {
		Sprint int            `json:"sprint"`
		Status machine.Status `json:"status"`
	}{result.Sprint, result.Status})
	return response, err
}
