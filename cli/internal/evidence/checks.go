package evidence

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// Checks judges the promises that hold on every harness, whatever its manifest.
func (r *Record) Checks() []Finding {
	findings := []Finding{
		Check("control run", "no marker without a hook", r.Control.Check()),
		Check("payload at start", "once, byte for byte", r.checkMarker(MarkerStart, StepStart)),
		Check("payload after a resume", "still once", r.checkMarker(MarkerStart, StepResume)),
		Check("payload at each frame", "once, byte for byte", r.checkFrames()),
	}
	// Where no compaction is reported, the claim on that event says so.
	if r.seeEvent(contract.EventContextCompacted).support != contract.SupportUnavailable {
		findings = append(findings, Check("payload after a compaction", "once, byte for byte", r.checkCompaction()))
	}
	if r.Speaks() != contract.WireV02 {
		findings = append(findings,
			Check("tool call", "its events agree with what ran", r.checkToolCall()),
			Check("directives", "each did what its receipt says", r.checkDirectives()))
	}
	return append(findings,
		Check("event stream", "well formed", r.checkStream()),
		Check("hook calls", "each exited 0", r.checkCalls()),
		Check("receipts", "one per event, and each is true", r.checkReceipts()))
}

// Check returns the finding for a check, which passed if err is nil.
func Check(name, passed string, err error) Finding {
	if err != nil {
		return Finding{Name: name, Verdict: Fail, Detail: err.Error()}
	}
	return Finding{Name: name, Verdict: Pass, Detail: passed}
}

// Check returns an error unless the control run reached the model with no marker.
func (c Control) Check() error {
	if c.Requests == 0 || c.Markers > 0 {
		return fmt.Errorf("%d model requests, %d with a marker", c.Requests, c.Markers)
	}
	return nil
}

func (r *Record) checkMarker(marker string, steps ...string) error {
	switch landing, ok := r.steps(steps...).landed(marker); {
	case ok:
		return nil
	case landing.Marker == "":
		return errors.New("it is not in the model request")
	case !landing.Whole:
		return errors.New("the harness changed it")
	}
	return errors.New("it is in one model request twice")
}

func (r *Record) checkFrames() error {
	if len(r.Steps) == 0 {
		return errors.New("no turn was run")
	}
	for _, step := range r.Steps {
		if _, ok := r.frameLanded(step.Name); step.Prompt != "" && !ok {
			return fmt.Errorf("it is not once and whole in the request of step %s", step.Name)
		}
	}
	return nil
}

func (r *Record) checkCompaction() error {
	count := 0
	for _, event := range r.events() {
		if event.Event == contract.EventContextCompacted {
			count++
		}
	}
	if count != 1 {
		return fmt.Errorf("one compaction raised %d events", count)
	}
	return r.checkMarker(MarkerCompacted, StepCompaction, StepAfterCompaction)
}

func (r *Record) checkStream() error {
	var requests []contract.CallbackRequest
	for _, event := range r.events() {
		requests = append(requests, contract.CallbackRequest{
			Event: event.Event, AdapterID: r.AdapterID, HarnessSessionID: event.SessionID, FrameContext: event.Frame,
		})
	}
	if len(requests) == 0 {
		return errors.New("the client was never called")
	}
	return session.Check(requests)
}

func (r *Record) checkCalls() error {
	called := false
	for call := range r.Calls() {
		if called = true; call.ExitCode != 0 {
			return fmt.Errorf("%s exited %d: %s", call.Hook, call.ExitCode, strings.TrimSpace(call.Stderr))
		}
	}
	if !called {
		return errors.New("the harness never ran a hook")
	}
	return nil
}

func (r *Record) checkReceipts() error {
	if r.seeReceipts().support == contract.SupportUnavailable {
		return errors.New("the ledger is empty")
	}
	steps := r.allSteps()
	for i, step := range steps {
		// What is delivered in a step with no turn reaches the model in the next.
		reach := Record{Steps: steps[i:min(i+2, len(steps))]}
		for call, event := range r.steps(step.Name).events() {
			at := slices.IndexFunc(call.Receipts, func(receipt contract.LifecycleReceipt) bool { return receipt.EventID == event.EventID })
			if event.Event == contract.EventReceiptEmitted {
				continue
			}
			if at < 0 {
				return fmt.Errorf("%s has no receipt in step %s", event.Event, step.Name)
			}
			receipt := call.Receipts[at]
			// A refused prompt degrades the receipt of a start which was to come with it.
			if step.Name == StepBlock && event.Event == contract.EventSessionStarted && receipt.Status == contract.StatusDegraded {
				continue
			}
			if event.Trial.Directive(event.Event) != nil && onlyLacksDirective(&receipt) {
				receipt.Status = contract.StatusObserved
			}
			if err := checkReceipt(&receipt, &reach); err != nil {
				return fmt.Errorf("%s in step %s: %w", event.Event, step.Name, err)
			}
		}
	}
	return nil
}

// onlyLacksDirective reports whether a receipt is degraded by nothing but a
// directive that the harness cannot carry as it was given.
func onlyLacksDirective(receipt *contract.LifecycleReceipt) bool {
	other := func(w contract.Warning) bool {
		return w.Code != session.DirectiveNarrowed && w.Code != session.DirectiveRefused
	}
	return receipt.Status == contract.StatusDegraded && len(receipt.Warnings) > 0 && !slices.ContainsFunc(receipt.Warnings, other)
}

func checkReceipt(receipt *contract.LifecycleReceipt, reach *Record) error {
	if receipt.Status == contract.StatusFailed || receipt.Status == contract.StatusDegraded {
		return fmt.Errorf("%s: %s", receipt.Status, Warnings(receipt))
	}
	for _, payload := range receipt.PayloadReceipts {
		// A compaction, a reset or a refused prompt may drop it before the model is asked.
		dropped := payload.PayloadID == MarkerStart && slices.Contains([]string{StepCompaction, StepReset, StepBlock}, reach.Steps[0].Name)
		if _, ok := reach.landed(payload.PayloadID); payload.Status == contract.PayloadDelivered && !ok && !dropped {
			return errors.New("the receipt says delivered, but the marker did not arrive")
		}
	}
	return nil
}

// Warnings joins the messages of a receipt's warnings.
func Warnings(receipt *contract.LifecycleReceipt) string {
	messages := make([]string, len(receipt.Warnings))
	for i, warning := range receipt.Warnings {
		messages[i] = warning.Message
	}
	return strings.Join(messages, "; ")
}
