// Package report words a sprint's state for people and for agents.
package report

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// A Status is a sprint as it stands. It is also every operation's answer.
type Status struct {
	Sprint       int                  `json:"sprint"`
	Status       machine.Status       `json:"status"`
	PacketID     string               `json:"packet_id,omitempty"`
	Version      int                  `json:"packet_version,omitempty"`
	Packet       *packet.Packet       `json:"packet,omitempty"`
	Leases       []string             `json:"leases"`
	Outbox       []machine.Dispatch   `json:"outbox"`
	Spent        machine.Spent        `json:"spent"`
	Inbox        []machine.Message    `json:"inbox,omitempty"`
	Revalidation machine.Revalidation `json:"revalidation,omitzero"`
	Experiment   machine.Experiment   `json:"experiment,omitzero"`
	Finalization machine.Finalization `json:"finalization,omitzero"`
	// Checks is the latest run at the agent's stop or by `finish`.
	Checks machine.Run `json:"checks,omitzero"`
	Next   string      `json:"next"`
}

// StatusOf returns the status of a state.
func StatusOf(s machine.State) Status {
	status := Status{
		Sprint: s.Sprint, Status: s.Status, Packet: s.Frozen.Packet, Leases: []string{}, Outbox: []machine.Dispatch{},
		Spent: s.Spent, Inbox: s.Project.Inbox, Revalidation: s.Revalidation, Experiment: s.Experiment,
		Finalization: s.Finalization, Checks: s.Checking.Run, Next: Next(s),
	}
	if p := s.Frozen.Packet; p != nil {
		status.PacketID, status.Version = p.ID, p.Version
	}
	if s.Lease() != "" {
		status.Leases = append(status.Leases, s.Lease())
	}
	if s.Outbox.ID != "" {
		status.Outbox = append(status.Outbox, s.Outbox)
	}
	return status
}

// Next says what moves the sprint on.
func Next(s machine.State) string {
	d := s.Outbox
	switch noPacket := s.Frozen.Packet == nil || s.Status == machine.Finalized; {
	case noPacket && s.Project.LastAccepted.Short():
		return "`start` the next sprint"
	case noPacket && len(s.Project.Reopened) > 0:
		return "fix the break and `revalidate`, or `init --repair FILE` and `freeze FILE`"
	case noPacket && s.Project.LastAccepted != nil && (s.Status == machine.Finalized || s.Revalidation.Outcome == ""):
		return "`revalidate` before a new sprint"
	case noPacket:
		return "`start` a sprint, or write a packet (`init`) and `freeze` it"
	case s.Finalization.ReadBack != "", d.Accepted && s.Finalization.Settlement == "":
		return "the root runs `finalize`"
	case s.Finalization.Settlement != "":
		return "a heartbeat reads back PAUSED, then the root runs `finalize`"
	case s.Status == machine.Paused:
		return fmt.Sprintf("fix the transport failure %q, then `resume`", s.TransportFailure)
	case s.Stopped():
		return "fix the break and `revalidate`, or `finalize --settlement repair`"
	case s.Frozen.Packet.Short() && s.Checking.Run.Verdict() == "":
		return "the agent does the sprint, then you run `finish`"
	case s.Frozen.Packet.Short() && s.Checking.Run.Verdict() == machine.Pass:
		return "run `finish`"
	case s.Frozen.Packet.Short():
		return "fix anything that failed and run `finish`, or give up with `finalize --settlement inconclusive`"
	case s.Settlement() == machine.SettleRevise:
		return "a person freezes a new version, or runs `finalize --settlement revise`"
	case d.ID == "":
		return "the root runs `dispatch`"
	case d.Sent == "":
		return "the dispatch goes to " + d.Target + " at its next turn"
	case d.Report.Verdict == "" && d.Artifact.Digest == "":
		return d.Target + " does the work, captures the diff and stages a report"
	case d.Report.Verdict == "" && len(d.Artifact.Outside) > 0:
		return d.Target + " undoes the changes outside the boundary, and captures again"
	case d.Report.Verdict == "":
		return d.Target + " stages a report"
	case s.Settlement() == machine.SettleRepair:
		return "the root runs `dispatch` for a repair"
	case d.Verification.Verdict() != machine.Pass:
		return "the root runs `verify`"
	}
	return "the root runs `accept`"
}

// Text returns the status for a terminal.
func (s Status) Text() string {
	var out table
	out.row("Sprint", headline(s.Sprint, s.Status, s.Packet))
	for _, d := range s.Outbox {
		out.row("Dispatch", describe(d))
		if a := d.Artifact; a.Digest != "" {
			out.row("Artifact", fmt.Sprintf("%.19s, files: %d", a.Digest, a.Files))
			out.row("Outside", strings.Join(a.Outside, ", "))
		}
		if r := d.Report; r.Verdict != "" {
			out.row("Report", fmt.Sprintf("%s: %s", r.Verdict, r.Summary))
		}
		out.row("Verification", string(d.Verification.Verdict()))
	}
	out.row("Checks", string(s.Checks.Verdict()))
	for _, line := range shortfalls(s.Packet, s.Checks) {
		out.row("", line)
	}
	if s.Packet != nil {
		out.row("Spent", spent(s.Spent, s.Packet.Budget))
	}
	out.row("Revalidation", revalidation(s.Revalidation))
	for _, message := range s.Inbox {
		out.row("Inbox", message.Text)
	}
	out.row("Next", s.Next)
	return out.String()
}

func headline(sprint int, status machine.Status, p *packet.Packet) string {
	switch {
	case sprint == 0:
		return "none"
	case p == nil:
		return fmt.Sprintf("%d, %s", sprint, status)
	}
	return fmt.Sprintf("%d, %s: %s version %d", sprint, status, p.ID, p.Version)
}

func describe(d machine.Dispatch) string {
	stage := "not sent yet"
	switch {
	case d.Accepted:
		stage = "accepted"
	case d.Sent != "":
		stage = "sent"
	case d.SendFailure != "":
		stage = "not sent: " + d.SendFailure
	}
	return fmt.Sprintf("%s to %s, %s", d.ID, d.Target, stage)
}

func spent(s machine.Spent, b packet.Budget) string {
	of := func(used, limit int64) string {
		if limit == 0 {
			return fmt.Sprint(used)
		}
		return fmt.Sprintf("%d of %d", used, limit)
	}
	return fmt.Sprintf("%s turns, %s tokens, %d of %d repairs", of(s.Turns, b.Turns), of(s.Tokens, b.Tokens), s.Repairs, *b.Repairs)
}

func revalidation(r machine.Revalidation) string {
	if r.Outcome == "" {
		return ""
	}
	return fmt.Sprintf("%s (%s)", r.Outcome, r.PacketID)
}
