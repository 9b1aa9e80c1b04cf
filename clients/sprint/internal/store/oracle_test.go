package store

import (
	"fmt"
	"slices"

	. "github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine" //nolint:revive,staticcheck // these tests are written in its terms
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// An oracle restates the rules from the committed operations alone. It never
// looks at a State, and calls none of the machine's checks.
type oracle struct {
	sprint int
	ops    []Op // those of the current sprint

	accepted *packet.Packet
	reopened bool
}

// since returns the operations after the last of some kinds, and that one.
func since(ops []Op, kinds ...Kind) (after []Op, last *Op) {
	for i := range slices.Backward(ops) {
		if slices.Contains(kinds, ops[i].Kind) {
			return ops[i+1:], &ops[i]
		}
	}
	return ops, nil
}

func last(ops []Op, kinds ...Kind) *Op {
	_, op := since(ops, kinds...)
	return op
}

func count(ops []Op, kind Kind) (n int) {
	for _, op := range ops {
		if op.Kind == kind {
			n++
		}
	}
	return n
}

func has(run Run, verdict Verdict) bool {
	return slices.ContainsFunc(run.Results, func(r Result) bool { return r.Verdict == verdict })
}

func green(run Run) bool {
	return len(run.Results) == 3 && len(run.Disturbed) == 0 &&
		!slices.ContainsFunc(run.Results, func(r Result) bool { return r.Verdict != Pass || r.Evidence == "" })
}

// paused says whether two ticks in a row have seen one failure since the last resume.
func paused(ops []Op) bool {
	ops, _ = since(ops, Resume)
	after, tick := since(ops, Heartbeat)
	if tick == nil {
		return false
	}
	previous := last(ops[:len(ops)-len(after)-1], Heartbeat)
	return previous != nil && tick.Failure != "" && tick.Failure == previous.Failure
}

// admit records a committed operation, and reports whether it was valid.
func (o *oracle) admit(op Op) bool {
	if o.sprint == 0 || last(o.ops, AckFinalization) != nil {
		o.sprint, o.ops = o.sprint+1, nil
	}
	valid := o.allows(op)
	switch {
	case op.Kind == AckRouteResult:
		o.accepted, o.reopened = last(o.ops, Freeze, Revise).Packet, false
	case op.Kind == Revalidate && (has(op.Run, Fail) || green(op.Run)):
		o.reopened = has(op.Run, Fail)
	}
	o.ops = append(o.ops, op)
	return valid
}

func (o *oracle) allows(op Op) bool {
	role := op.Actor.Role
	root := role == Root || role == Person
	underPacket, frozen := since(o.ops, Freeze, Revise)
	onRoute, route := since(underPacket, PrepareRoute)
	sinceSettled, settled := since(o.ops, PrepareFinalization)
	capture, report, verification := last(onRoute, CaptureCompleteDiff), last(onRoute, StageReport), last(onRoute, Verify)
	accepted := last(o.ops, AckRouteResult) != nil

	working := frozen != nil && settled == nil && !accepted
	active := working && !paused(o.ops)
	current := route != nil && op.Dispatch == fmt.Sprintf("s%d-d%d", o.sprint, count(o.ops, PrepareRoute))
	isTarget := current && op.Actor.Name == route.Target
	fresh := capture != nil && op.Artifact == capture.Artifact && op.Tree == capture.Tree
	claimed := root && active && current && !isTarget && fresh && report != nil && report.Verdict == Pass && report.Artifact == op.Artifact
	mayWork := func(p *packet.Packet) bool { return !o.reopened || p.RepairOf == o.accepted.ID }
	ran := func(p *packet.Packet) bool { return op.Run.Packet == p.Digest() && len(op.Run.Results) == 3 }
	idle := frozen != nil && (route == nil || report != nil || settled != nil)

	switch op.Kind {
	case Freeze:
		return root && frozen == nil && (o.accepted == nil || last(o.ops, Revalidate) != nil) && mayWork(op.Packet)
	case Revise:
		return role == Person && working && op.Text != "" && op.ConfirmedBy != "" && op.Packet.Version > frozen.Packet.Version
	case PrepareRoute:
		return root && active && mayWork(frozen.Packet) && (route == nil || current && report != nil) && o.withinBudget(frozen.Packet, route != nil)
	case RecordRouteSent:
		return role != Executor && active && current && last(onRoute, RecordRouteSent) == nil
	case CaptureCompleteDiff:
		return (root || role == Executor && isTarget) && active && current && report == nil
	case StageReport:
		return role == Executor && active && isTarget && report == nil && last(onRoute, RecordRouteSent) != nil && (op.Verdict != Pass || fresh)
	case ReportRecovery:
		return (root || role == Executor && isTarget) && current && report == nil && last(onRoute, RecordRouteSent) != nil
	case Verify:
		return claimed && ran(frozen.Packet) && (verification == nil || !has(verification.Run, Fail))
	case AckRouteResult:
		return claimed && mayWork(frozen.Packet) && len(capture.Outside) == 0 && verification != nil && green(verification.Run)
	case PrepareFinalization:
		return root && frozen != nil && settled == nil && accepted == (op.Settlement == "" || op.Settlement == SettleAccept)
	case AckFinalization:
		return root && settled != nil && last(sinceSettled, Heartbeat) != nil
	case CreateSuccessor:
		return root && o.sprint > 1 && len(o.ops) == 0
	case Revalidate:
		return root && o.accepted != nil && ran(o.accepted)
	case Heartbeat, RecordTurn, InboxAck:
		return role == Host
	case MeterTurn:
		turn := last(o.ops, RecordTurn, MeterTurn)
		return role == Host && turn != nil && turn.Tokens == 0
	case Resume:
		return root && working && paused(o.ops)
	case InboxAdd:
		return root && op.Text != ""
	case StripBaseline:
		return root && idle && ran(frozen.Packet)
	case StripRun:
		return root && idle && ran(frozen.Packet) && last(underPacket, StripBaseline) != nil && op.Components[0] != "sandbox"
	case StripDecide:
		return role == Person && last(o.ops, StripRun) != nil
	}
	return false
}

func (o *oracle) withinBudget(p *packet.Packet, isRepair bool) bool {
	var tokens, repairs int64
	for _, op := range o.ops {
		if op.Kind == RecordTurn || op.Kind == MeterTurn {
			tokens += op.Tokens
		}
		if op.Kind == PrepareRoute && op.Dispatch != "" {
			repairs++
		}
	}
	return int64(count(o.ops, RecordTurn)) < p.Budget.Turns && tokens < p.Budget.Tokens && (!isRepair || repairs < *p.Budget.Repairs)
}
