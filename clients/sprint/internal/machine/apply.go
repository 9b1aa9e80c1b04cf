// Package machine holds the rules of a sprint, as one pure function: [Apply].
//
// It reads no clock, file or process. What the gateway observed, such as the
// work tree or a command's result, arrives inside the [Op], so replaying a log
// gives the same state.
//
// Operations are idempotent by content. Each names what it acts on, so a repeat
// either finds its own effect and changes nothing, or is refused as stale.
package machine

import (
	"errors"
	"slices"
)

// Apply returns the state after op. If op is refused, or repeats one whose
// effect s holds, it returns s and changed is false. It never modifies
// anything that s or op refers to.
func Apply(s State, op Op) (next State, changed bool, err error) {
	rule, ok := ruleFor(op.Kind)
	if !ok {
		return s, false, refuse(Invalid, "there is no operation %q", op.Kind)
	}
	if err := Permit(op.Kind, op.Actor); err != nil {
		return s, false, err
	}
	if err := checkLimits(&op); err != nil {
		return s, false, err
	}
	next = s
	if rule.opens && (s.Status == "" || s.Status == Finalized) {
		next = successor(s)
	}
	switch err := rule.apply(&next, &op); {
	case errors.Is(err, errRepeat):
		return s, false, nil
	case err != nil:
		return s, false, err
	}
	next.Seq++
	if next.Project.AfterWrite != "" {
		next.Project.Intents++
	}
	return next, true, nil
}

// Permit refuses an actor whose role may never ask for an operation.
func Permit(kind Kind, actor Actor) error {
	rule, _ := ruleFor(kind)
	switch {
	case slices.Contains(rule.roles, actor.Role), actor.Role == Person && slices.Contains(rule.roles, Root):
		return nil
	case kind == AckRouteResult && actor.Role == Executor:
		return refuse(SelfAcceptance, "the executor cannot accept its own result; the root verifies and accepts it")
	}
	return refuse(WrongRole, "%s is for the role %v, not %s", kind, rule.roles, actor.Role)
}

type rule struct {
	// apply edits a shallow copy of the state, so it replaces slices and
	// pointers and never writes through them.
	apply func(*State, *Op) error
	roles []Role
	// opens says that after a finalized sprint, the operation starts its successor.
	opens bool
}

func ruleFor(kind Kind) (rule, bool) {
	within := func(apply func(*State, *Op) error, roles ...Role) (rule, bool) {
		return rule{apply, roles, false}, true
	}
	opening := func(apply func(*State, *Op) error, roles ...Role) (rule, bool) {
		return rule{apply, roles, true}, true
	}
	switch kind {
	case Freeze:
		return opening(freeze, Root)
	case Revise:
		return within(revise, Person)
	case PrepareRoute:
		return within(prepareRoute, Root)
	case RecordRouteSent:
		return within(recordRouteSent, Root, Host)
	case CaptureCompleteDiff:
		return within(captureCompleteDiff, Executor, Root)
	case StageReport:
		return within(stageReport, Executor)
	case ReportRecovery:
		return within(reportRecovery, Executor, Root)
	case Verify:
		return within(verify, Root)
	case AckRouteResult:
		return within(ackRouteResult, Root)
	case PrepareFinalization:
		return within(prepareFinalization, Root)
	case AckFinalization:
		return within(ackFinalization, Root)
	case CreateSuccessor:
		return opening(createSuccessor, Root)
	case Revalidate:
		return opening(revalidate, Root)
	case Heartbeat:
		return within(heartbeat, Host)
	case Resume:
		return within(resume, Root)
	case RecordTurn:
		return within(recordTurn, Host)
	case MeterTurn:
		return within(meterTurn, Host)
	case InboxAdd:
		return opening(inboxAdd, Root)
	case InboxAck:
		return opening(inboxAck, Host)
	case StripBaseline:
		return within(stripBaseline, Root)
	case StripRun:
		return within(stripRun, Root)
	case StripDecide:
		return within(stripDecide, Person)
	case Claim:
		return within(claim, Host)
	case Check:
		return within(check, Host, Person)
	case SendBack:
		return within(sendBack, Host)
	}
	return rule{}, false
}

// RequirePacket refuses unless a sprint is frozen and not yet finalized.
func (s *State) RequirePacket() error {
	switch {
	case s.Frozen.Packet == nil:
		return refuse(WrongStatus, "no packet is frozen here; run `lifeloop-sprint start`, or `lifeloop-sprint init`, then `freeze`")
	case s.Status == Finalized:
		return refuse(WrongStatus, "sprint %d is finalized; freeze a new packet", s.Sprint)
	}
	return nil
}

func (s *State) requireWorking() error {
	if err := s.RequirePacket(); err != nil {
		return err
	}
	if !s.Working() {
		return refuse(WrongStatus, "the sprint is settled as %q; finish it with `lifeloop-sprint finalize`", s.Settlement())
	}
	return nil
}

func (s *State) requireActive() error {
	if err := s.requireWorking(); err != nil {
		return err
	}
	if s.Status == Paused {
		return refuse(WrongStatus, "the sprint is PAUSED by the transport failure %q; fix that, then resume", s.TransportFailure)
	}
	return nil
}
