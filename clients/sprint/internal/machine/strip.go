package machine

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A Class is what an experiment says of a component.
type Class string

// The classes.
const (
	ClassRemove       Class = "REMOVE"  // all passes without it
	ClassRestore      Class = "RESTORE" // something fails without it
	ClassHarmful      Class = "HARMFUL" // something passes only without it
	ClassInconclusive Class = "INCONCLUSIVE"
)

// A Decision is what a person chose to do with a component.
type Decision string

// The decisions.
const (
	DecideRemove  Decision = "remove"
	DecideRestore Decision = "restore"
)

// An Experiment compares a baseline with a run that has one component off.
type Experiment struct {
	Components []string `json:"components"`
	Baseline   Run      `json:"baseline"`
	Off        string   `json:"off,omitempty"`
	Stripped   Run      `json:"stripped,omitzero"`
	Class      Class    `json:"class,omitempty"`
	Decision   Decision `json:"decision,omitempty"`
	Reason     string   `json:"reason,omitempty"`
}

func (s *State) requireTrial(op *Op) error {
	if err := s.RequirePacket(); err != nil {
		return err
	}
	switch {
	case s.Frozen.Packet.Live:
		return refuse(Unsafe, "the packet is marked live, and strip refuses a live run")
	case s.Lease() != "":
		return refuse(Unsafe, "%s is in flight, and strip refuses a live run; wait for its report", s.Outbox.ID)
	}
	return op.Run.requireCovers(s.Frozen.Packet, s.Frozen.Digest)
}

func stripBaseline(s *State, op *Op) error {
	if err := s.requireTrial(op); err != nil {
		return err
	}
	switch e := s.Experiment; {
	case len(op.Components) == 0 || slices.ContainsFunc(op.Components, blank):
		return refuse(Invalid, "name the components that are on")
	case slices.Equal(e.Components, op.Components) && e.Baseline.equal(op.Run):
		return errRepeat
	}
	s.Experiment = Experiment{Components: op.Components, Baseline: op.Run}
	return nil
}

func stripRun(s *State, op *Op) error {
	if len(op.Components) != 1 {
		return refuse(Invalid, "turn exactly one component off, not %d", len(op.Components))
	}
	e, off := s.Experiment, op.Components[0]
	if err := cmp.Or(requireStrippable(off), s.requireTrial(op)); err != nil {
		return err
	}
	switch {
	case e.Baseline.Packet != s.Frozen.Digest:
		return refuse(Stale, "this version of the packet has no baseline; run `lifeloop-sprint strip baseline` first")
	case !slices.Contains(e.Components, off):
		return refuse(Invalid, "%q was not on in the baseline, which had %s", off, strings.Join(e.Components, ", "))
	case e.Off == off && e.Stripped.equal(op.Run):
		return errRepeat
	}
	s.Experiment = Experiment{Components: e.Components, Baseline: e.Baseline, Off: off, Stripped: op.Run, Class: classify(e.Baseline, op.Run)}
	return nil
}

// requireStrippable goes by the component's name, however it is spelled or extended.
func requireStrippable(component string) error {
	letters := func(name string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	for _, safety := range []string{"sandbox", "budget", "stop condition", "human gate", "root verification", "protected data"} {
		if strings.Contains(letters(component), letters(safety)) {
			return refuse(Unsafe, "%q is a safety component (%s), which is never stripped", component, safety)
		}
	}
	return nil
}

func classify(baseline, stripped Run) Class {
	var lost, gained bool
	for i, before := range baseline.Results {
		after := stripped.Results[i]
		if before.Verdict == Inconclusive || after.Verdict == Inconclusive {
			return ClassInconclusive
		}
		lost = lost || before.Verdict == Pass && after.Verdict == Fail
		gained = gained || before.Verdict == Fail && after.Verdict == Pass
	}
	switch {
	case lost && !gained:
		return ClassRestore
	case gained && !lost:
		return ClassHarmful
	case stripped.Verdict() == Pass:
		return ClassRemove
	}
	return ClassInconclusive
}

func stripDecide(s *State, op *Op) error {
	switch e := s.Experiment; {
	case op.Decision != DecideRemove && op.Decision != DecideRestore:
		return refuse(Invalid, "the decision is remove or restore, not %q", op.Decision)
	case blank(op.Text):
		return refuse(Invalid, "a decision needs a reason")
	case e.Class == "":
		return refuse(WrongStatus, "there is no experiment to decide; run `lifeloop-sprint strip run` first")
	case e.Decision == op.Decision && e.Reason == op.Text:
		return errRepeat
	}
	s.Experiment.Decision, s.Experiment.Reason = op.Decision, op.Text
	return s.RequirePacket()
}
