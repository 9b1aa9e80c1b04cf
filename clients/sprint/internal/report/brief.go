package report

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// PacketBrief words a packet for the executor. It holds nothing that changes
// within a version, so a resumed session is not sent it again.
func PacketBrief(p *packet.Packet) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Sprint packet %s, version %d. It is frozen: only a person can change it.\n", p.ID, p.Version)
	fmt.Fprintf(&out, "Deliverable: %s\n", p.Deliverable)
	out.WriteString("The root accepts the work only after running these predicates itself:\n")
	for _, predicate := range p.Predicates {
		fmt.Fprintf(&out, "- %s: %s\n", predicate.ID, predicate.Claim)
		for _, detail := range [][2]string{
			{"command", predicate.Command}, {"manual step", predicate.Manual}, {"runtime path", predicate.RuntimePath},
			{"expected evidence", predicate.ExpectedEvidence}, {"output must contain", predicate.OutputContains},
		} {
			if detail[1] != "" {
				fmt.Fprintf(&out, "  %s: %s\n", detail[0], detail[1])
			}
		}
	}
	fmt.Fprintf(&out, "Write only within: %s\n", p.WriteBoundary)
	if len(p.Protect) > 0 {
		fmt.Fprintf(&out, "Protected, so add, change and delete nothing in: %s\n", p.Protect)
	}
	if len(p.OutOfScope) > 0 {
		fmt.Fprintf(&out, "Out of scope:\n- %s\n", strings.Join(p.OutOfScope, "\n- "))
	}
	if len(p.StopConditions) > 0 {
		fmt.Fprintf(&out, "Stop and report BLOCKED if:\n- %s\n", strings.Join(p.StopConditions, "\n- "))
	}
	if p.Short() {
		out.WriteString("Paths are from the repository's root, where the commands run. A path after ! is left out.\n")
	} else {
		fmt.Fprintf(&out, "Budget: %d turns, %d tokens, %d repairs.\n", p.Budget.Turns, p.Budget.Tokens, *p.Budget.Repairs)
	}
	return out.String()
}

// DispatchBrief words a dispatch for its target.
func DispatchBrief(p *packet.Packet, d machine.Dispatch) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Sprint dispatch %s, to %s: deliver the sprint packet.\n", d.ID, d.Target)
	if d.RepairOf != "" {
		fmt.Fprintf(&out, "This repairs %s, which was not accepted: %s.\n", d.RepairOf, d.Cause)
	}
	if d.Instructions != "" {
		out.WriteString(d.Instructions + "\n")
	}
	if p.Short() {
		return out.String() + "When you are done, just stop: the checks then run by themselves. Leave `lifeloop-sprint finish` to the user. " +
			"If the user asks for something other than the sprint, do only that.\n"
	}
	if d.Recovering {
		out.WriteString("Your report on it never arrived. Do not redo finished work; stage the report.\n")
	}
	out.WriteString("When you are done, call the sprint tool capture_complete_diff, then stage_report with PASS, FAIL or BLOCKED, " +
		"and change nothing after that. Leave verifying and accepting to the root.\n")
	return out.String()
}
