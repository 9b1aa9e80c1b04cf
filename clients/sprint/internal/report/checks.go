package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// These keep a repair's brief within what every harness carries.
const (
	briefBytes    = 6000
	briefFailures = 4
	briefLines    = 40
)

// RepairBrief tells the agent which checks failed, with the end of their output.
func RepairBrief(g *gateway.Gateway, s machine.State) string {
	run := s.Checking.Run
	share := briefBytes / max(1, min(len(run.With(machine.Fail)), briefFailures))
	var out strings.Builder
	shown := 0
	for i, result := range run.Results {
		if result.Verdict != machine.Fail {
			continue
		}
		if shown++; shown > briefFailures {
			out.WriteString("More checks failed; `lifeloop-sprint status` lists them.\n")
			break
		}
		predicate := s.Frozen.Packet.Predicates[i]
		line := clientkit.Printable(fmt.Sprintf("FAIL %s: %s", label(predicate), result.Detail))
		line = strings.ToValidUTF8(line[:min(len(line), share/2)], "")
		out.WriteString(line + "\n")
		if predicate.Command != "" {
			text := strings.Join(tail(g.EvidencePath(s.Sprint, result.Evidence), briefLines), "\n")
			if text != "" {
				out.WriteString(strings.ToValidUTF8(text[max(0, len(text)-share+len(line)):], "") + "\n")
			}
		}
	}
	fmt.Fprintf(&out, "Fix the cause in %s, and undo any change of yours to a path that must not change. If you cannot, say why.", clientkit.PrintableLine(g.Root))
	return out.String()
}

// StopNotice tells the user how the checks stand, when the agent is not sent
// back. It is the sprint's own session that has stopped, or else another.
func StopNotice(s machine.State, own bool) string {
	run := s.Checking.Run
	lines := shortfalls(s.Frozen.Packet, run)
	var next string
	switch {
	case run.Verdict() == machine.Pass:
		return "All checks pass. Run `lifeloop-sprint finish`."
	case run.Verdict() != machine.Fail:
		next = "Nothing has failed so far. Run `lifeloop-sprint finish`."
	case !s.HasRepairsLeft():
		next = "The repairs are spent. Fix it and run `lifeloop-sprint finish`, or give up with `lifeloop-sprint finalize --settlement inconclusive`."
	case !own:
		next = `This session is not doing the sprint; say "Do the sprint." to make it.`
	default:
		next = "The agent cannot be sent back here, and is told at your next prompt."
	}
	return clientkit.Printable(fmt.Sprintf("%.1500s. %s", strings.Join(lines, "; "), next))
}

// shortfalls words what keeps a run from passing.
func shortfalls(p *packet.Packet, run machine.Run) []string {
	var lines []string
	for i, result := range run.Results {
		switch name := label(p.Predicates[i]); {
		case result.Detail == gateway.Waits:
			lines = append(lines, name+" is "+result.Detail)
		case result.Verdict != machine.Pass:
			lines = append(lines, fmt.Sprintf("%s %s: %s", result.Verdict, name, result.Detail))
		}
	}
	if len(run.Disturbed) > 0 {
		lines = append(lines, "the checks changed "+clientkit.PrintableLine(strings.Join(run.Disturbed, ", ")))
	}
	return lines
}

func label(p packet.Predicate) string {
	if p.Command == "" {
		return p.ID
	}
	return fmt.Sprintf("`%.200s`", p.Command)
}

// Terms lists what a short packet holds the work to, for a terminal.
func Terms(p *packet.Packet) string {
	var out table
	out.row("Task", p.Deliverable)
	for _, predicate := range p.Predicates {
		if predicate.Command != "" {
			out.row(predicate.ID, predicate.Command)
		}
	}
	out.row("Protected", p.Protect.String())
	if !slices.Equal(p.WriteBoundary, packet.Boundary{"."}) {
		out.row("Boundary", p.WriteBoundary.String())
	}
	return out.String()
}
