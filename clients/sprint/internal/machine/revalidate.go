package machine

import "strings"

// An Outcome is what a revalidation found.
type Outcome string

// The outcomes.
const (
	StillGreen          Outcome = "STILL_GREEN"
	Reopened            Outcome = "REOPENED"
	OutcomeInconclusive Outcome = "INCONCLUSIVE"
)

// A Revalidation is a later run of the last accepted packet.
type Revalidation struct {
	PacketID string  `json:"packet_id"`
	Outcome  Outcome `json:"outcome"`
	Run      Run     `json:"run"`
}

// RequireAccepted refuses unless some sprint of the project was accepted.
func (s *State) RequireAccepted() error {
	if s.Project.LastAccepted == nil {
		return refuse(WrongStatus, "no sprint has been accepted here, so there is nothing to revalidate")
	}
	return nil
}

func revalidate(s *State, op *Op) error {
	if err := s.RequireAccepted(); err != nil {
		return err
	}
	accepted := s.Project.LastAccepted
	if err := op.Run.requireCovers(accepted, accepted.Digest()); err != nil {
		return err
	}
	if op.Run.equal(s.Revalidation.Run) {
		return errRepeat
	}
	// An inconclusive run neither stops work nor lifts a stop.
	s.Revalidation = Revalidation{accepted.ID, OutcomeInconclusive, op.Run}
	switch op.Run.Verdict() {
	case Pass:
		s.Revalidation.Outcome, s.Project.Reopened = StillGreen, nil
	case Fail:
		s.Revalidation.Outcome, s.Project.Reopened = Reopened, op.Run.With(Fail)
	}
	return nil
}

// Stopped reports whether a reopened sprint holds up the work, as it does for
// any packet but its repair.
func (s *State) Stopped() bool {
	p := s.Frozen.Packet
	return len(s.Project.Reopened) > 0 && (p == nil || p.RepairOf != s.Project.LastAccepted.ID)
}

func (s *State) requireNotReopened() error {
	if !s.Stopped() {
		return nil
	}
	return refuse(WorkStopped, "%s is REOPENED (%s failed), so new work stops; fix it and revalidate, or freeze the repair that `lifeloop-sprint init --repair FILE` writes",
		s.Project.LastAccepted.ID, strings.Join(s.Project.Reopened, ", "))
}
