package machine

import "cmp"

func freeze(s *State, op *Op) error {
	frozen, err := frozenOf(op)
	switch {
	case err != nil:
		return err
	case frozen.Digest == s.Frozen.Digest:
		return errRepeat
	case s.Status != Draft:
		return cmp.Or(s.requireWorking(), refuse(Conflict,
			"%s version %d is frozen; a change needs a higher version, and a person to run `lifeloop-sprint freeze --reason TEXT --confirmed-by NAME`",
			s.Frozen.Packet.ID, s.Frozen.Packet.Version))
	case frozen.Digest == s.Project.Predecessor:
		return refuse(Stale, "this is the packet of the finalized sprint %d; give the next one a new id or version", s.Sprint-1)
	case s.Project.LastAccepted != nil && s.Revalidation.Outcome == "":
		return refuse(NotRevalidated, "run `lifeloop-sprint revalidate` first, to see that %s still holds", s.Project.LastAccepted.ID)
	case op.Tree == "":
		return refuse(Invalid, "a freeze needs the work tree as its baseline")
	}
	s.Status, s.Baseline = Active, op.Tree
	s.Frozen, s.Project.AfterWrite = frozen, op.Packet.AfterWrite
	return s.requireNotReopened()
}

// revise keeps the baseline and what was spent, and voids the dispatch, which
// was made under other terms.
func revise(s *State, op *Op) error {
	frozen, err := frozenOf(op)
	if err != nil {
		return err
	}
	if frozen.Digest == s.Frozen.Digest {
		return errRepeat
	}
	if err := s.requireWorking(); err != nil {
		return err
	}
	switch old := s.Frozen.Packet; {
	case op.Packet.ID != old.ID:
		return refuse(Invalid, "invalid field `id`: a revision keeps %q; finalize this sprint before starting another", old.ID)
	case op.Packet.Version <= old.Version:
		return refuse(Invalid, "invalid field `version`: a change needs a version above %d", old.Version)
	case blank(op.Text) || blank(op.ConfirmedBy):
		return refuse(Invalid, "a new version needs both --reason and --confirmed-by")
	}
	s.Frozen, s.Project.AfterWrite = frozen, op.Packet.AfterWrite
	s.Outbox, s.Strays, s.Checking = Dispatch{}, nil, Checking{Generated: s.Checking.Generated}
	return nil
}

func frozenOf(op *Op) (Frozen, error) {
	if op.Packet == nil {
		return Frozen{}, refuse(Invalid, "there is no packet")
	}
	if err := op.Packet.Validate(); err != nil {
		return Frozen{}, refuse(Invalid, "%v", err)
	}
	return Frozen{op.Packet, op.Packet.Digest(), op.Source}, nil
}

func successor(s State) State {
	next := State{Sprint: s.Sprint + 1, Status: Draft, Project: s.Project}
	next.Project.Predecessor = s.Frozen.Digest
	return next
}

func createSuccessor(s *State, _ *Op) error {
	switch {
	case s.Sprint == 1 && s.Status == Draft:
		return refuse(WrongStatus, "there is no sprint to succeed; freeze a packet")
	case s.Status != Draft:
		return refuse(WrongStatus, "sprint %d is not finalized", s.Sprint)
	case s.Seq > 0:
		return errRepeat
	}
	return nil
}
