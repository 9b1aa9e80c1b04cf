package machine

import (
	"cmp"
	"strings"
)

func verify(s *State, op *Op) error {
	if err := cmp.Or(s.RequireCurrent(op), s.requireActive()); err != nil {
		return err
	}
	d := &s.Outbox
	if err := cmp.Or(d.requireClaim(op), op.Run.requireCovers(s.Frozen.Packet, s.Frozen.Digest)); err != nil {
		return err
	}
	switch {
	case op.Run.equal(d.Verification):
		return errRepeat
	case d.Verification.Verdict() == Fail:
		// Otherwise a flaky predicate could be run until it passed.
		return refuse(Conflict, "%s failed verification, which is never rewritten; dispatch a repair", d.ID)
	}
	d.Verification = op.Run
	return nil
}

// requireClaim refuses unless someone other than op's actor reported PASS on
// what is in the work tree now.
func (d *Dispatch) requireClaim(op *Op) error {
	switch {
	case op.Actor.Name == d.Target:
		return refuse(SelfAcceptance, "%q did the work of %s, and cannot also judge it", d.Target, d.ID)
	case d.Report.Verdict == "":
		return refuse(NotPassed, "%s has not reported on %s yet", d.Target, d.ID)
	case d.Report.Verdict != Pass:
		return refuse(NotPassed, "the report on %s is %s; dispatch a repair, or revise the packet", d.ID, d.Report.Verdict)
	}
	return d.requireArtifact(op)
}

func ackRouteResult(s *State, op *Op) error {
	if err := s.RequireCurrent(op); err != nil {
		return err
	}
	d := &s.Outbox
	if d.Accepted && op.Artifact == d.Artifact.Digest && op.Actor.Name != d.Target {
		return errRepeat
	}
	if err := cmp.Or(s.requireActive(), s.requireNotReopened(), d.requireClaim(op)); err != nil {
		return err
	}
	switch verdict := d.Verification.Verdict(); {
	case len(d.Artifact.Outside) > 0:
		return refuse(OutOfBoundary, "the diff leaves the write boundary: %s", strings.Join(d.Artifact.Outside, ", "))
	case verdict == "":
		return refuse(Unattested, "only the executor's word stands behind %s; run verify", d.ID)
	case verdict != Pass:
		return refuse(Unattested, "root verification of %s is %s", d.ID, verdict)
	}
	d.Accepted = true
	s.Project.LastAccepted, s.Project.Reopened = s.Frozen.Packet.Lasting(), nil
	return nil
}
