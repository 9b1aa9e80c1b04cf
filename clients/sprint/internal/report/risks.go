package report

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

func risks(s machine.State, experiments []machine.Experiment) []string {
	list := []string{}
	addIf := func(condition bool, format string, args ...any) {
		if condition {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	d := s.Outbox
	for _, risk := range d.Report.Risks {
		list = append(list, "the executor says: "+risk)
	}
	if len(s.Project.Reopened) > 0 {
		list = append(list, fmt.Sprintf("%s no longer holds: %s", s.Project.LastAccepted.ID, strings.Join(s.Project.Reopened, ", ")))
	}
	addIf(s.Revalidation.Outcome == machine.OutcomeInconclusive, "%s could not be revalidated", s.Revalidation.PacketID)
	addIf(d.Report.Verdict == machine.Pass && d.Verification.Verdict() == "", "the PASS report is not verified")
	for _, result := range d.Verification.Results {
		addIf(result.Verdict != machine.Pass, "%s is %s: %s", result.Predicate, result.Verdict, result.Detail)
	}
	addIf(len(d.Verification.Disturbed) > 0, "changed during verification: %s", strings.Join(d.Verification.Disturbed, ", "))
	generated := machine.Abridge(s.Checking.Generated)
	addIf(len(generated) > 0, "made by the checks, and not judged: %s", strings.Join(generated, ", "))
	outside := s.Strays
	if d.Report.Artifact != "" {
		outside = d.Artifact.Outside
	}
	addIf(len(outside) > 0, "changed outside the write boundary: %s", strings.Join(outside, ", "))
	addIf(s.Exhausted() != "", "the budget of %s is spent", s.Exhausted())
	addIf(s.Spent.Unmetered > 0, "turns with no token figure: %d", s.Spent.Unmetered)
	addIf(s.TransportFailure != "", "a heartbeat saw a transport failure: %s", s.TransportFailure)
	addIf(len(s.Project.Inbox) > 0, "undelivered inbox messages: %d", len(s.Project.Inbox))
	for _, e := range experiments {
		addIf(e.Decision == "", "nobody has decided on the component %s", e.Off)
		addIf(e.Decision == machine.DecideRemove && (e.Class == machine.ClassRestore || e.Class == machine.ClassInconclusive),
			"%s is removed, though its experiment says %s", e.Off, e.Class)
	}
	return list
}

// AfterWriteRisk says how the after-write command is failing, or "" if it is not.
func AfterWriteRisk(g *gateway.Gateway, s machine.State) (string, error) {
	progress, err := g.Store.Progress()
	if err != nil || progress.Attempts == 0 && progress.GivenUp == 0 {
		return "", err
	}
	owed, err := g.Owed(s)
	return fmt.Sprintf("after_write has %d runs owed and %d given up; it last failed at %s", owed, progress.GivenUp, progress.LastFailure), err
}
