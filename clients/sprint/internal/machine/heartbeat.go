package machine

import (
	"cmp"
	"slices"
)

// recentEvents is how many events later a repeated one is still recognized.
const recentEvents = 32

// heartbeat records nothing when it sees nothing new, so that a scheduler can
// tick for ever without growing the log.
func heartbeat(s *State, op *Op) error {
	if err := s.Project.countOnce(op); err != nil {
		return err
	}
	failure := cmp.Or(op.Failure, s.Outbox.SendFailure)
	switch {
	case s.Finalization.Settlement != "" && s.Finalization.ReadBack == "":
		s.Finalization.ReadBack = op.Event
	case s.Status != Active || !s.Working() || failure == "" && s.TransportFailure == "":
		return errRepeat
	case failure == s.TransportFailure:
		s.Status = Paused
	default:
		s.TransportFailure = failure
	}
	return nil
}

func resume(s *State, _ *Op) error {
	if err := s.requireWorking(); err != nil {
		return err
	}
	if s.Status == Active {
		return errRepeat
	}
	s.Status, s.TransportFailure, s.Outbox.SendFailure = Active, "", ""
	return nil
}

func (p *Project) countOnce(op *Op) error {
	switch {
	case op.Event == "":
		return refuse(Invalid, "%s needs an event", op.Kind)
	case slices.Contains(p.RecentEvents, op.Event):
		return errRepeat
	}
	kept := p.RecentEvents[max(0, len(p.RecentEvents)-recentEvents+1):]
	p.RecentEvents = append(slices.Clip(kept), op.Event)
	return nil
}
