package machine

import (
	"cmp"
	"slices"
)

// A Settlement is how a sprint ends, or would if it ended now.
type Settlement string

// The settlements.
const (
	SettleAccept       Settlement = "accept"
	SettleRevise       Settlement = "revise"
	SettleRepair       Settlement = "repair"
	SettleRestore      Settlement = "restore"
	SettleInconclusive Settlement = "inconclusive"
)

// A Finalization is a sprint's end, from when it is prepared.
type Finalization struct {
	Settlement Settlement `json:"settlement"`
	// ReadBack is the heartbeat that saw the sprint PAUSED.
	ReadBack string `json:"read_back,omitempty"`
}

// Settlement returns the one that was prepared, or else what the evidence supports.
func (s *State) Settlement() Settlement {
	d := s.Outbox
	failed := d.Report.Verdict == Fail || d.Verification.Verdict() == Fail ||
		d.Report.Verdict == Pass && len(d.Artifact.Outside) > 0
	switch {
	case s.Finalization.Settlement != "":
		return s.Finalization.Settlement
	case d.Accepted:
		return SettleAccept
	case s.Stopped():
		return SettleRepair
	case s.Experiment.Class == ClassRestore && s.Experiment.Decision != DecideRemove:
		return SettleRestore
	case failed && s.HasRepairsLeft() && s.Exhausted() == "":
		return SettleRepair
	case failed || d.Report.Verdict == Blocked || s.Exhausted() != "" && d.Report.Verdict == "":
		return SettleRevise
	}
	return SettleInconclusive
}

func prepareFinalization(s *State, op *Op) error {
	settlement := cmp.Or(op.Settlement, s.Settlement())
	if settlement == s.Finalization.Settlement {
		return errRepeat
	}
	if err := s.RequirePacket(); err != nil {
		return err
	}
	switch known := []Settlement{SettleAccept, SettleRevise, SettleRepair, SettleRestore, SettleInconclusive}; {
	case !slices.Contains(known, settlement):
		return refuse(Invalid, "the settlement is one of %v, not %q", known, settlement)
	case s.Finalization.Settlement != "":
		return refuse(Conflict, "the sprint is already settled as %q", s.Finalization.Settlement)
	case op.Settlement == "" && !s.Outbox.Accepted:
		return refuse(NotPassed, "no result is accepted; to end the sprint anyway, name a settlement, such as %q", settlement)
	case settlement == SettleAccept && !s.Outbox.Accepted:
		return refuse(NotPassed, "no result is accepted, so the settlement cannot be accept")
	case settlement != SettleAccept && s.Outbox.Accepted:
		return refuse(Conflict, "a result is accepted, so the settlement is accept")
	}
	s.Status, s.Finalization = Paused, Finalization{Settlement: settlement}
	return nil
}

func ackFinalization(s *State, _ *Op) error {
	switch {
	case s.Status == Finalized:
		return errRepeat
	case s.Finalization.Settlement == "":
		return cmp.Or(s.RequirePacket(), refuse(WrongStatus, "finalization is not prepared"))
	case s.Finalization.ReadBack == "":
		return refuse(NoHeartbeat, "no heartbeat has read back PAUSED yet; wait for your scheduler's, or see `lifeloop-sprint heartbeat --help`")
	}
	s.Status = Finalized
	return nil
}
