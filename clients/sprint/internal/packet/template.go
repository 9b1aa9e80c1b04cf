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
		Turns:   half(p.Budget.Turns),
		Tokens:  half(p.Budget.Tokens),
		Repairs: new(*p.Budget.Repairs / 2),
	}
	if p.Short() {
		repair.Predicates = append(p.Lasting().Predicates, p.diffPredicates()...)
	}
	return &repair
}

// half keeps a limit above 0, and no limit as none.
func half(limit int64) int64 { return max(min(limit, 1), limit/2) }
