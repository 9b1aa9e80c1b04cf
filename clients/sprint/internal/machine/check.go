package machine

import (
	"cmp"
	"slices"
)

// A Checking is how the work of a short sprint stands before anyone reports on
// it. A check accepts nothing: that still takes a report and a verification.
type Checking struct {
	// Session is the one that does the sprint. Only it is sent back.
	Session string `json:"session,omitempty"`
	// Due says that its next stop is checked even if nothing has changed.
	Due bool `json:"due,omitempty"`

	// Tree is the work tree as the latest Run left it.
	Tree string `json:"tree,omitempty"`
	Run  Run    `json:"run,omitzero"`
	// Slow lists the predicates that took too long for a hook.
	Slow []string `json:"slow,omitempty"`
	// Generated lists the files and folders that the predicates make.
	Generated []string `json:"generated,omitempty"`
}

func (s *State) requireShort() error {
	if err := s.requireActive(); err != nil {
		return err
	}
	if !s.Frozen.Packet.Short() {
		return refuse(WrongStatus, "%s did not come from `start`; its executor reports, and the root verifies", s.Frozen.Packet.ID)
	}
	return nil
}

func claim(s *State, op *Op) error {
	switch {
	case op.Session == "":
		return refuse(Invalid, "a claim needs a session")
	case s.Checking.Session == op.Session && s.Checking.Due:
		return errRepeat
	}
	s.Checking.Session, s.Checking.Due = op.Session, true
	return s.requireShort()
}

func check(s *State, op *Op) error {
	if err := cmp.Or(s.requireShort(), s.RequireCurrent(op)); err != nil {
		return err
	}
	if err := op.Run.requireCovers(s.Frozen.Packet, s.Frozen.Digest); err != nil {
		return err
	}
	c := &s.Checking
	c.Tree, c.Run = op.Tree, op.Run
	c.Slow, c.Generated = slices.Concat(c.Slow, op.Slow), slices.Concat(c.Generated, op.Generated)
	return nil
}

// sendBack spends a repair on the open dispatch.
func sendBack(s *State, op *Op) error {
	if err := s.requireShort(); err != nil {
		return err
	}
	switch c := s.Checking; {
	case op.Session != c.Session:
		return refuse(WrongSender, "another session is doing the sprint")
	case c.Due:
		return errRepeat
	case c.Run.Verdict() != Fail:
		return refuse(WrongStatus, "no check has failed")
	case !s.HasRepairsLeft() || s.Exhausted() != "":
		return refuse(OverBudget, "the budget is spent")
	}
	s.Spent.Repairs++
	s.Checking.Due = true
	return nil
}
