package machine

import "cmp"

func recordTurn(s *State, op *Op) error {
	if err := cmp.Or(s.Project.countOnce(op), s.requireWorking(), checkTokens(op)); err != nil {
		return err
	}
	s.Checking.Due = false
	s.Spent.Turns++
	s.Spent.Tokens += op.Tokens
	s.Strays, s.Unmetered = op.Outside, ""
	if op.Tokens == 0 {
		s.Spent.Unmetered++
		s.Unmetered = op.Session
	}
	return nil
}

// meterTurn gives the last turn the tokens that were not known at its end.
func meterTurn(s *State, op *Op) error {
	if s.Unmetered == "" || s.Unmetered != op.Session || op.Tokens == 0 {
		return errRepeat
	}
	s.Spent.Tokens += op.Tokens
	s.Spent.Unmetered--
	s.Unmetered = ""
	return cmp.Or(s.RequirePacket(), checkTokens(op))
}

func checkTokens(op *Op) error {
	const limit = 1 << 40 // so that sums cannot overflow
	if op.Tokens < 0 || op.Tokens > limit {
		return refuse(Invalid, "%d is no count of tokens", op.Tokens)
	}
	return nil
}
