// Package packettest gives tests a valid packet to vary.
package packettest

import "github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"

// New returns a packet with the predicates a, b and c, which may write to src/.
func New(id string) *packet.Packet {
	p := &packet.Packet{
		SchemaVersion:  packet.SchemaVersion,
		ID:             id,
		Version:        1,
		Deliverable:    "A thing",
		OutOfScope:     []string{"The rest"},
		WriteBoundary:  packet.Boundary{"src/"},
		StopConditions: []string{"It is impossible"},
		Budget:         packet.Budget{Turns: 4, Tokens: 1000, Repairs: new(int64(2))},
	}
	for _, id := range []string{"a", "b", "c"} {
		p.Predicates = append(p.Predicates, packet.Predicate{
			ID: id, Claim: "It holds", Command: "test -e src/" + id, RuntimePath: "src", ExpectedEvidence: "Exit 0",
		})
	}
	return p
}
