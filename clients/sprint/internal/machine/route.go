package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Dispatch is one request to an executor, and all that came of it.
type Dispatch struct {
	ID           string `json:"id"`
	Target       string `json:"target"`
	Instructions string `json:"instructions,omitempty"`
	RepairOf     string `json:"repair_of,omitempty"`
	// Cause says why the dispatch that this one repairs was not accepted.
	Cause string `json:"cause,omitempty"`
	// Sent is the one observation of the dispatch reaching its target.
	Sent        string `json:"sent,omitempty"`
	SendFailure string `json:"send_failure,omitempty"`
	// Recovering says that the root asked again for a report that never came.
	Recovering   bool     `json:"recovering,omitempty"`
	Artifact     Artifact `json:"artifact,omitzero"`
	Report       Report   `json:"report,omitzero"`
	Verification Run      `json:"verification,omitzero"`
	Accepted     bool     `json:"accepted,omitempty"`
}

// An Artifact is a captured diff from the baseline.
type Artifact struct {
	Digest  string   `json:"digest"`
	Tree    string   `json:"tree"`
	Files   int      `json:"files"`
	Outside []string `json:"outside_boundary,omitempty"`
}

// A Report is the executor's word on a dispatch.
type Report struct {
	Verdict  Verdict  `json:"verdict"`
	Artifact string   `json:"artifact,omitempty"`
	Summary  string   `json:"summary"`
	Risks    []string `json:"risks,omitempty"`
}

func prepareRoute(s *State, op *Op) error {
	current := s.Outbox
	if current.ID != "" && current.RepairOf == op.Dispatch && current.Target == op.Target && current.Instructions == op.Text {
		return errRepeat
	}
	if err := cmp.Or(s.requireActive(), s.requireNotReopened()); err != nil {
		return err
	}
	// A short packet's budget bounds the agent, and never keeps a person from finishing.
	budgeted := !s.Frozen.Packet.Short() || op.Actor.Role != Person
	switch {
	case blank(op.Target):
		return refuse(Invalid, "a dispatch needs a target")
	case s.Lease() != "":
		return refuse(Conflict, "%s holds the lease for %s; if its reply was lost, use report_recovery", s.Lease(), current.ID)
	case op.Dispatch != current.ID:
		return refuse(Stale, "repair_of is %q, but the last dispatch is %q", op.Dispatch, current.ID)
	case budgeted && s.Exhausted() != "":
		return refuse(OverBudget, "the budget of %s is spent; revise the packet or finalize", s.Exhausted())
	case budgeted && current.ID != "" && !s.HasRepairsLeft():
		return refuse(OverBudget, "the budget of repairs is spent; revise the packet or finalize")
	}
	s.Spent.Dispatches++
	if current.ID != "" {
		s.Spent.Repairs++
	}
	s.Outbox = Dispatch{
		ID:           fmt.Sprintf("s%d-d%d", s.Sprint, s.Spent.Dispatches),
		Target:       op.Target,
		Instructions: op.Text,
		RepairOf:     current.ID,
		Cause:        current.shortfall(),
	}
	return nil
}

func (d *Dispatch) shortfall() string {
	switch {
	case d.ID == "":
		return ""
	case d.Report.Verdict != Pass:
		return fmt.Sprintf("its report was %s (%s)", d.Report.Verdict, d.Report.Summary)
	case len(d.Artifact.Outside) > 0:
		return "it left the write boundary at " + strings.Join(d.Artifact.Outside, ", ")
	case d.Verification.Verdict() == Fail:
		return "root verification failed on " + strings.Join(d.Verification.With(Fail), ", ")
	}
	return "the root asked for more"
}

// HasRepairsLeft reports whether the budget allows another repair.
func (s *State) HasRepairsLeft() bool { return s.Spent.Repairs < *s.Frozen.Packet.Budget.Repairs }

// RequireCurrent refuses unless op names the current dispatch and, if it is an
// executor's, comes from that dispatch's target.
func (s *State) RequireCurrent(op *Op) error {
	switch {
	case s.Outbox.ID == "":
		return cmp.Or(s.RequirePacket(), refuse(Stale, "the outbox is empty; the root makes a dispatch first"))
	case op.Dispatch != s.Outbox.ID:
		return refuse(Stale, "the current dispatch is %s, not %q", s.Outbox.ID, op.Dispatch)
	case op.Actor.Role == Executor && op.Actor.Name != s.Outbox.Target:
		return refuse(WrongSender, "%s went to %q, not to %q", s.Outbox.ID, s.Outbox.Target, op.Actor.Name)
	}
	return nil
}

func recordRouteSent(s *State, op *Op) error {
	if err := s.RequireCurrent(op); err != nil {
		return err
	}
	d := &s.Outbox
	switch {
	case blank(op.Text) == blank(op.Failure):
		return refuse(Invalid, "give exactly one of observation and failure")
	case op.Text == d.Sent && op.Failure == d.SendFailure:
		return errRepeat
	case d.Sent != "":
		return refuse(Conflict, "%s is already bound to the observation %q", d.ID, d.Sent)
	}
	if d.Sent, d.SendFailure = "", op.Failure; !blank(op.Text) {
		d.Sent, d.SendFailure = op.Text, ""
	}
	return s.requireActive()
}

func captureCompleteDiff(s *State, op *Op) error {
	if err := s.RequireCurrent(op); err != nil {
		return err
	}
	d := &s.Outbox
	switch {
	case op.Artifact == "" || op.Tree == "":
		return refuse(Invalid, "a capture needs a diff and its tree")
	case op.Artifact == d.Artifact.Digest:
		return errRepeat
	case d.Report.Verdict != "":
		return refuse(Conflict, "%s is already reported on; a further change needs a repair dispatch", d.ID)
	}
	d.Artifact = Artifact{op.Artifact, op.Tree, op.Files, op.Outside}
	return s.requireActive()
}

func stageReport(s *State, op *Op) error {
	if err := s.RequireCurrent(op); err != nil {
		return err
	}
	d := &s.Outbox
	switch r := d.Report; {
	case op.Verdict != Pass && op.Verdict != Fail && op.Verdict != Blocked:
		return refuse(Invalid, "the verdict is PASS, FAIL or BLOCKED, not %q", op.Verdict)
	case blank(op.Text):
		return refuse(Invalid, "a report needs a summary")
	case r.Verdict == op.Verdict && r.Artifact == op.Artifact && r.Summary == op.Text && slices.Equal(r.Risks, op.Risks):
		return errRepeat
	case r.Verdict != "":
		return refuse(Conflict, "%s has a %s report, which is never rewritten", d.ID, r.Verdict)
	}
	if err := s.requireActive(); err != nil {
		return err
	}
	if d.Sent == "" {
		return refuse(WrongStatus, "%s was never seen to be sent; Lifeloop sends it at the next turn, or the root uses record_route_sent", d.ID)
	}
	if op.Verdict == Pass || op.Artifact != "" {
		if err := d.requireArtifact(op); err != nil {
			return err
		}
	}
	d.Report, d.Recovering = Report{op.Verdict, op.Artifact, op.Text, op.Risks}, false
	return nil
}

// requireArtifact refuses unless op names the captured diff, and the work tree
// is still as it was captured.
func (d *Dispatch) requireArtifact(op *Op) error {
	switch {
	case d.Artifact.Digest == "":
		return refuse(WrongDigest, "%s has no artifact; use capture_complete_diff first", d.ID)
	case op.Artifact != d.Artifact.Digest:
		return refuse(WrongDigest, "the current artifact is %s, not %q", d.Artifact.Digest, op.Artifact)
	case op.Tree != d.Artifact.Tree && d.Report.Verdict == "":
		return refuse(Stale, "the work tree changed after the capture; capture it again")
	case op.Tree != d.Artifact.Tree:
		return refuse(Stale, "the work tree changed after the report; undo that, or dispatch a repair")
	}
	return nil
}

func reportRecovery(s *State, op *Op) error {
	if err := s.RequireCurrent(op); err != nil {
		return err
	}
	d := &s.Outbox
	switch {
	case d.Report.Verdict != "" || d.Recovering:
		return errRepeat
	case d.Sent == "":
		return refuse(WrongStatus, "%s was never sent, so no reply was lost", d.ID)
	}
	d.Recovering = true
	return s.requireWorking()
}
