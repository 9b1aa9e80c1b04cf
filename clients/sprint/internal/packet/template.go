package packet

import (
	_ "embed" // for Template
	"fmt"
	"strings"
)

// Template is a commented packet, which is refused until it is filled in.
//
//go:embed template.toml
var Template string

// Repair proposes a packet that makes the failed predicates of p hold again.
// It keeps p's predicates and boundary, and has half of its budget.
func (p *Packet) Repair(failed []string) *Packet {
	const suffix = "-repair"
	repair := *p
	repair.ID = fmt.Sprintf("%.*s%s", maxIDBytes-len(suffix), strings.TrimSuffix(p.ID, suffix), suffix)
	repair.Version, repair.RepairOf = 1, p.ID
	repair.Deliverable = fmt.Sprintf("Make these predicates of %s hold again: %s.", p.ID, strings.Join(failed, ", "))
	repair.OutOfScope = append([]string{"Any change that those predicates do not need"}, p.OutOfScope...)
	repair.Budget = Budget{
		Turns:   max(1, p.Budget.Turns/2),
		Tokens:  max(1, p.Budget.Tokens/2),
		Repairs: new(*p.Budget.Repairs / 2),
	}
	return &repair
}
