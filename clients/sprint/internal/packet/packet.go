// Package packet reads and checks the document that a sprint is held to.
package packet

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// SchemaVersion is the schema_version of a packet.
const SchemaVersion = "lifeloop.sprint.packet.v1"

const defaultTimeoutS = 600

// A Packet says what one sprint delivers, and how that is observed.
type Packet struct {
	SchemaVersion  string   `json:"schema_version" toml:"schema_version"`
	ID             string   `json:"id" toml:"id"`
	Version        int      `json:"version" toml:"version"`
	Deliverable    string   `json:"deliverable" toml:"deliverable"`
	OutOfScope     []string `json:"out_of_scope" toml:"out_of_scope"`
	WriteBoundary  Boundary `json:"write_boundary" toml:"write_boundary"`
	StopConditions []string `json:"stop_conditions" toml:"stop_conditions"`
	// Protect lists the paths that must not change, in a short packet.
	Protect Boundary `json:"protect,omitempty" toml:"protect,omitempty"`
	// RepairOf is the id of the reopened packet that this one repairs.
	RepairOf string `json:"repair_of,omitempty" toml:"repair_of,omitempty"`
	// Live says that the predicates touch a live system.
	Live bool `json:"live,omitempty" toml:"live,omitempty"`
	// AfterWrite is a shell command to run for each committed transition.
	AfterWrite string      `json:"after_write,omitempty" toml:"after_write,omitempty"`
	Budget     Budget      `json:"budget" toml:"budget"`
	Predicates []Predicate `json:"predicates" toml:"predicates"`
}

// A Budget is what a sprint may spend. In a short packet, 0 turns or tokens is no limit.
type Budget struct {
	Turns  int64 `json:"turns" toml:"turns"`
	Tokens int64 `json:"tokens" toml:"tokens"`
	// Repairs is a pointer because 0 is a budget, and a missing one is a mistake.
	Repairs *int64 `json:"repairs" toml:"repairs"`
}

// A Predicate is one observable claim, with exactly one of Command, Manual and Diff.
type Predicate struct {
	ID               string `json:"id" toml:"id"`
	Claim            string `json:"claim" toml:"claim"`
	Command          string `json:"command,omitempty" toml:"command,omitempty"`
	Manual           string `json:"manual,omitempty" toml:"manual,omitempty"`
	RuntimePath      string `json:"runtime_path" toml:"runtime_path"`
	ExpectedEvidence string `json:"expected_evidence" toml:"expected_evidence"`
	OutputContains   string `json:"output_contains,omitempty" toml:"output_contains,omitempty"`
	TimeoutS         int    `json:"timeout_s,omitempty" toml:"timeout_s,omitempty"`
	// Diff is for a short packet.
	Diff DiffRule `json:"diff,omitempty" toml:"diff,omitempty"`
}

// Timeout returns TimeoutS, or its default.
func (p Predicate) Timeout() time.Duration {
	return time.Duration(cmp.Or(p.TimeoutS, defaultTimeoutS)) * time.Second
}

// Digest identifies the packet's content, whatever its comments and layout.
func (p *Packet) Digest() string {
	data, _ := json.Marshal(p) // strings and numbers always encode
	return contract.Digest(string(data))
}
