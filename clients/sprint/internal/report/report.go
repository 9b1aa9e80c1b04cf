package report

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
)

// A Report is the account of one sprint, derived from the log alone.
type Report struct {
	Sprint       int                   `json:"sprint"`
	Status       machine.Status        `json:"status"`
	Packet       *packet.Packet        `json:"packet"`
	Revisions    []Revision            `json:"revisions"`
	Revalidation *machine.Revalidation `json:"revalidation"`
	// Experiments holds each strip experiment as it last stood.
	Experiments  []machine.Experiment `json:"experiments"`
	Artifact     *machine.Artifact    `json:"artifact"`
	Verification *Verification        `json:"root_verification"`
	Settlement   machine.Settlement   `json:"settlement"`
	Failures     []Failure            `json:"failures"`
	Risks        []string             `json:"remaining_risks"`
	Spent        machine.Spent        `json:"spent"`
	Metrics      Metrics              `json:"metrics"`
	EvidenceDir  string               `json:"evidence_dir"`
}

// A Revision is a change of the frozen packet.
type Revision struct {
	Version     int    `json:"version"`
	Reason      string `json:"reason"`
	ConfirmedBy string `json:"confirmed_by"`
}

// A Verification is the root's run of the predicates on the current artifact.
type Verification struct {
	Verdict machine.Verdict `json:"verdict"`
	machine.Run
}

// A Failure is a FAIL or BLOCKED in the log, whatever came after it.
type Failure struct {
	Seq       int             `json:"seq"`
	Operation machine.Kind    `json:"operation"`
	Dispatch  string          `json:"dispatch,omitempty"`
	Verdict   machine.Verdict `json:"verdict"`
	Detail    string          `json:"detail"`
}

// Metrics cover the project's sprints up to this one, accepted or not.
type Metrics struct {
	Accepted int `json:"accepted_results"`
	// PerAccepted is nil until a result is accepted.
	PerAccepted *Cost `json:"per_accepted_result"`
}

// A Cost is an average.
type Cost struct {
	Dispatches float64 `json:"dispatches"`
	Repairs    float64 `json:"repairs"`
	Turns      float64 `json:"turns"`
	Tokens     float64 `json:"tokens"`
}

// Build replays the log up to the end of a sprint; 0 means the latest.
func Build(g *gateway.Gateway, sprint int) (*Report, error) {
	latest, err := g.Store.State()
	if err != nil {
		return nil, err
	}
	if latest.Sprint == 0 {
		return nil, latest.RequirePacket()
	}
	if sprint < 0 || sprint > latest.Sprint {
		return nil, fmt.Errorf("there is no sprint %d; the latest is %d", sprint, latest.Sprint)
	}
	if sprint == 0 {
		sprint = latest.Sprint
	}
	r := &Report{Revisions: []Revision{}, Experiments: []machine.Experiment{}, Failures: []Failure{}}
	var state machine.State
	failedTrees := map[string]bool{}
	spentBySprint := map[int]machine.Spent{}
	for record, err := range g.Store.Records() {
		if err != nil {
			return nil, err
		}
		if record.Sprint > sprint {
			break
		}
		if state, err = g.Store.Follow(state, record); err != nil {
			return nil, err
		}
		spentBySprint[state.Sprint] = state.Spent
		if record.Op.Kind == machine.AckRouteResult {
			r.Metrics.Accepted++
		}
		if record.Sprint == sprint {
			r.note(record.Op, state)
			if record.Op.Kind == machine.Check && record.Op.Run.Verdict() == machine.Fail {
				failedTrees[record.Op.Tree] = true
			}
		}
	}
	r.Metrics.average(spentBySprint)
	r.conclude(state)
	if state.Outbox.Accepted && failedTrees[state.Outbox.Artifact.Tree] {
		r.Risks = append(r.Risks, "the same diff failed before it passed, so a check may be flaky")
	}
	r.EvidenceDir = g.EvidencePath(sprint, "")
	afterWrite, err := AfterWriteRisk(g, latest)
	if afterWrite != "" {
		r.Risks = append(r.Risks, afterWrite)
	}
	return r, err
}

// note takes from one operation what later states forget.
func (r *Report) note(op machine.Op, after machine.State) {
	failure := Failure{Seq: after.Seq, Operation: op.Kind, Dispatch: op.Dispatch}
	switch op.Kind {
	case machine.Revise:
		r.Revisions = append(r.Revisions, Revision{op.Packet.Version, op.Text, op.ConfirmedBy})
	case machine.StripRun:
		r.Experiments = append(r.Experiments, after.Experiment)
	case machine.StripDecide:
		r.Experiments[len(r.Experiments)-1] = after.Experiment
	case machine.StageReport:
		failure.Verdict, failure.Detail = op.Verdict, op.Text
	case machine.Verify, machine.Revalidate, machine.Check:
		failure.Verdict, failure.Detail = op.Run.Verdict(), strings.Join(op.Run.With(machine.Fail), ", ")
	}
	if failure.Verdict == machine.Fail || failure.Verdict == machine.Blocked {
		r.Failures = append(r.Failures, failure)
	}
}

func (r *Report) conclude(s machine.State) {
	r.Sprint, r.Status, r.Packet = s.Sprint, s.Status, s.Frozen.Packet
	r.Settlement, r.Spent, r.Risks = s.Settlement(), s.Spent, risks(s, r.Experiments)
	if s.Revalidation.Outcome != "" {
		r.Revalidation = &s.Revalidation
	}
	if s.Outbox.Artifact.Digest != "" {
		r.Artifact = &s.Outbox.Artifact
	}
	if run := s.Outbox.Verification; run.Verdict() != "" {
		r.Verification = &Verification{run.Verdict(), run}
	}
}

func (m *Metrics) average(spentBySprint map[int]machine.Spent) {
	if m.Accepted == 0 {
		return
	}
	var total machine.Spent
	for _, spent := range spentBySprint {
		total.Dispatches += spent.Dispatches
		total.Repairs += spent.Repairs
		total.Turns += spent.Turns
		total.Tokens += spent.Tokens
	}
	each := func(sum int64) float64 { return float64(sum) / float64(m.Accepted) }
	m.PerAccepted = &Cost{each(total.Dispatches), each(total.Repairs), each(total.Turns), each(total.Tokens)}
}
