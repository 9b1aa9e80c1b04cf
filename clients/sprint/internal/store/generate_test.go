package store

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	. "github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine" //nolint:revive,staticcheck // these tests are written in its terms
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet/packettest"
)

// A generator makes requests that mostly move a sprint on, each with a chance
// of one thing wrong. Uniform noise would never get as far as an acceptance.
type generator struct {
	*rand.Rand
	past []Op
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) next(s State) Op {
	if len(g.past) > 0 && g.chance(7) {
		return pick(g, g.past...) // a late retry
	}
	kind := g.forward(s)
	if g.chance(22) {
		kind = pick(g, Freeze, Revise, PrepareRoute, RecordRouteSent, CaptureCompleteDiff, StageReport, ReportRecovery,
			Verify, AckRouteResult, AckRouteResult, PrepareFinalization, AckFinalization, CreateSuccessor, Revalidate, Heartbeat, Heartbeat,
			Resume, RecordTurn, MeterTurn, InboxAdd, InboxAck, StripBaseline, StripRun, StripDecide)
	}
	op := g.request(kind, s)
	if g.chance(20) {
		g.spoil(&op)
	}
	g.past = append(g.past, op)
	return op
}

func (g *generator) forward(s State) Kind {
	switch d := s.Outbox; {
	case s.Frozen.Packet == nil || s.Status == Finalized:
		if s.Project.LastAccepted != nil && g.chance(50) {
			return Revalidate
		}
		return Freeze
	case s.Finalization.ReadBack != "":
		return AckFinalization
	case s.Finalization.Settlement != "":
		return Heartbeat
	case d.Accepted:
		return PrepareFinalization
	case s.Status == Paused:
		return Resume
	case d.ID == "":
		return PrepareRoute
	case d.Sent == "":
		return RecordRouteSent
	case d.Artifact.Digest == "":
		return CaptureCompleteDiff
	case d.Report.Verdict == "":
		return StageReport
	case d.Report.Verdict != Pass || d.Verification.Verdict() == Fail || len(d.Artifact.Outside) > 0 && g.chance(30):
		return pick(g, PrepareRoute, PrepareRoute, AckRouteResult)
	case d.Verification.Verdict() != Pass:
		return Verify
	}
	return AckRouteResult
}

func (g *generator) request(kind Kind, s State) Op {
	d := s.Outbox
	op := Op{Kind: kind, Actor: Actor{Role: Root, Name: "root"}, Dispatch: d.ID, Artifact: d.Artifact.Digest, Tree: cmp.Or(d.Artifact.Tree, "base"), Text: "text"}
	host, person := Actor{Role: Host, Name: "lifeloop"}, Actor{Role: Person, Name: "root"}
	switch kind {
	case Freeze:
		op.Packet = packettest.New(fmt.Sprint("p", len(g.past)))
		op.Packet.AfterWrite = pick(g, "", "notify")
		if s.Project.LastAccepted != nil && g.chance(40) {
			op.Packet.RepairOf = s.Project.LastAccepted.ID
		}
	case Revise:
		revised := *cmp.Or(s.Frozen.Packet, packettest.New("p"))
		revised.Version += pick(g, 1, 1, 0)
		revised.Deliverable += "!"
		op.Actor, op.Packet, op.ConfirmedBy = person, &revised, pick(g, "someone", "someone", "")
	case PrepareRoute:
		op.Target = pick(g, "ann", "bob")
	case CaptureCompleteDiff:
		n := g.IntN(3)
		op.Actor, op.Artifact, op.Tree = Actor{Role: Executor, Name: d.Target}, fmt.Sprint("diff", n), fmt.Sprint("tree", n)
		if g.chance(10) {
			op.Artifact, op.Outside = "stray diff", []string{"stray"}
		}
	case StageReport:
		op.Actor, op.Verdict = Actor{Role: Executor, Name: d.Target}, pick(g, Pass, Pass, Pass, Pass, Pass, Pass, Fail, Blocked)
	case Verify:
		op.Run = g.run(s.Frozen.Packet, 6)
	case Revalidate:
		op.Run = g.run(s.Project.LastAccepted, 25)
	case StripBaseline, StripRun:
		op.Run, op.Components = g.run(s.Frozen.Packet, 20), []string{pick(g, "planner", "planner", "sandbox")}
	case StripDecide:
		op.Actor, op.Decision = person, DecideRemove
	case PrepareFinalization:
		op.Settlement = pick(g, "", "", SettleAccept, SettleRevise)
	case Heartbeat, RecordTurn, MeterTurn:
		op.Actor, op.Event, op.Session = host, fmt.Sprint(len(g.past)), "session"
		op.Failure, op.Tokens = pick(g, "", "down", "down", "down"), pick(g, 0, g.Int64N(1200))
	case InboxAck:
		op.Actor, op.Messages = host, []int{s.Project.LastMessage}
	}
	return op
}

func (g *generator) run(p *packet.Packet, troublePct int) Run {
	p = cmp.Or(p, packettest.New("p"))
	run := Run{Packet: p.Digest()}
	for _, predicate := range p.Predicates {
		result := Result{Predicate: predicate.ID, Verdict: Pass, Evidence: "output"}
		if g.chance(troublePct) {
			result.Verdict = pick(g, Fail, Inconclusive)
		}
		run.Results = append(run.Results, result)
	}
	return run
}

func (g *generator) spoil(op *Op) {
	switch g.IntN(9) {
	case 0:
		op.Actor.Role = pick(g, Executor, Executor, Root, Person, Host)
	case 1:
		op.Actor.Name = pick(g, "ann", "bob")
	case 2:
		op.Dispatch = pick(g, "", "s1-d1", "s1-d2", "s2-d1")
	case 3:
		op.Artifact = pick(g, "", "diff0", "diff1")
	case 4:
		op.Tree = "edited"
	case 5:
		op.Run.Results = op.Run.Results[:max(0, len(op.Run.Results)-1)]
	case 6:
		op.Run.Disturbed = []string{"litter"}
	case 7:
		op.Run.Packet = "another"
	case 8:
		if len(op.Run.Results) > 0 {
			op.Run.Results[0].Evidence = ""
		}
		op.Text = ""
	}
}
