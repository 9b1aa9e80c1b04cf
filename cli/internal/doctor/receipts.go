package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/cli/internal/verify"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// What counts as recent. The counts also bound the cost of a large ledger.
const (
	recentSessions   = 20
	recentReceipts   = 100
	recentDeliveries = 3
	recentAge        = 7 * 24 * time.Hour
)

// longestShownID is the most of a session id that anyone would paste into a command.
const longestShownID = 1000

// checkReceipts fills in what real sessions have shown.
func (a attached) checkReceipts(install *Install, store *state, now time.Time) {
	entries := a.recent(store)
	if len(entries) == 0 {
		if install.Configured && install.Trusted {
			install.Findings = append(install.Findings, harness.Finding{
				Code: "never_fired", Severity: harness.Warning,
				Message: "Configured, never seen firing.",
				Fix:     fmt.Sprintf("Take a turn in a new %s session here, then run doctor again.", a.host.Config().Program),
			})
		}
		return
	}
	install.SeenFiring, install.LastFiredEpochS = true, entries[0].Receipt.AtEpochS
	install.Findings = append(install.Findings, a.checkFailures(entries, now)...)
	latestID := entries[0].Receipt.HarnessSessionID
	install.Findings = append(install.Findings, a.checkLatestSession(store.Session(a.host.ID, latestID), latestID)...)

	entries = slices.DeleteFunc(entries, func(e ledger.Entry) bool { return !verify.Delivers(e) })
	results := verify.Check(entries[:min(len(entries), recentDeliveries)])
	if len(results) == 0 {
		return
	}
	latest := results[max(0, slices.IndexFunc(results, func(r verify.Result) bool { return r.Verdict != verify.Unverifiable }))]
	install.Verdict, install.Confirmed = latest.Verdict, latest.Verdict == verify.Whole
	if latest.Verdict != verify.Cut && latest.Verdict != verify.Absent {
		return
	}
	finding := harness.Finding{
		Code: "delivery_" + string(latest.Verdict), Severity: harness.Broken,
		Message: fmt.Sprintf("The latest delivery, at %s, is %s: %s.", latest.Event, latest.Verdict, latest.Reason),
		Fix:     "See whether this version of the harness still does what its manifest claims:",
		Command: "lifeloop probe --host " + a.host.ID,
	}
	// One can be lost for an innocent reason, such as a prompt that another hook blocked.
	if latest.Verdict == verify.Absent && slices.ContainsFunc(results, func(r verify.Result) bool { return r.Verdict == verify.Whole }) {
		finding.Severity = harness.Warning
	}
	install.Findings = append(install.Findings, finding)
}

// recent returns the install's receipts from real sessions, newest first.
func (a attached) recent(store *state) []ledger.Entry {
	project := a.Place.Project
	if !a.Place.Scope.InProject() {
		project = ""
	}
	sessions, _ := store.sessions(project) // a ledger that cannot be listed has a finding of its own
	sessions = slices.DeleteFunc(sessions, func(s ledger.Session) bool { return !s.BelongsTo(a.host.ID) })
	var entries []ledger.Entry
	budget := recentReceipts
	for _, session := range slices.Backward(sessions[max(0, len(sessions)-recentSessions):]) {
		for entry, err := range session.Latest(a.clientID()) {
			if err == nil && a.fired(entry) {
				entries = append(entries, entry)
			}
			if budget--; budget <= 0 {
				break
			}
		}
		if len(entries) >= recentReceipts {
			break
		}
		budget = recentReceipts - len(entries)
	}
	return entries
}

// fired reports whether a receipt shows this harness calling this install.
func (a attached) fired(entry ledger.Entry) bool {
	foreign := slices.ContainsFunc(entry.Receipt.Warnings, func(w contract.Warning) bool { return w.Code == "foreign_input" })
	elsewhere := a.Place.Scope.InProject() && !preview.SameFile(a.Place.Project, entry.ProjectDir)
	return entry.Origin == ledger.OriginHook && !foreign && !elsewhere
}

// checkFailures reports the latest receipt of each kind of shortfall.
func (a attached) checkFailures(entries []ledger.Entry, now time.Time) []harness.Finding {
	var findings []harness.Finding
	edited := lastEdit(a.File, a.subject.Path)
	for i, entry := range entries {
		receipt := entry.Receipt
		at := time.Unix(int64(receipt.AtEpochS), 0)
		code := shortfall(entry)
		if code == "" || now.Sub(at) > recentAge || slices.ContainsFunc(findings, func(f harness.Finding) bool { return f.Code == code }) {
			continue
		}
		// It stands until the same event goes through, or the install is changed.
		// A fault in the profile has no event of its own, so any later receipt ends it.
		superseded := edited.After(at.Add(time.Second)) || slices.ContainsFunc(entries[:i], func(later ledger.Entry) bool {
			return later.Receipt.Event == receipt.Event || receipt.Event == contract.EventCapabilityDegraded
		})
		severity, outcome := harness.Warning, "fell short"
		if receipt.Status == contract.StatusFailed {
			outcome = "failed"
			if !superseded {
				severity = harness.Broken
			}
		}
		message := fmt.Sprintf("%s %s %s: %s.", receipt.Event, outcome, ago(now, at), cause(receipt))
		if alike := len(slices.DeleteFunc(slices.Clone(entries), func(e ledger.Entry) bool { return shortfall(e) != code })); alike > 1 {
			message += fmt.Sprintf(" So did %d more of the last %d calls.", alike-1, len(entries))
		}
		command := []string{"lifeloop receipt list"}
		if len(receipt.HarnessSessionID) <= longestShownID {
			command = append(command, shellquote.Join("--session", receipt.HarnessSessionID))
		}
		findings = append(findings, harness.Finding{
			Code: code, Severity: severity, Message: message,
			Fix:     "Mend that cause; the session's receipts say more:",
			Command: fold(append(command, shellquote.Join("--client", receipt.ClientID))),
		})
	}
	return findings
}

// shortfall returns the finding code for a receipt, or "" if it went well.
func shortfall(entry ledger.Entry) string {
	receipt := entry.Receipt
	refused := slices.ContainsFunc(receipt.Warnings, func(w contract.Warning) bool {
		return w.Code == session.DirectiveRefused || slices.Contains([]contract.FailureClass{
			contract.FailurePayloadTooLarge, contract.FailurePayloadRejected, contract.FailurePlacementUnavailable,
		}, contract.FailureClass(w.Code))
	})
	switch {
	case receipt.Status != contract.StatusFailed && receipt.Status != contract.StatusDegraded:
		return ""
	case refused:
		return "recent_refusal"
	case receipt.Status == contract.StatusFailed:
		return "recent_failure"
	}
	return "recent_degradation"
}

func cause(receipt contract.LifecycleReceipt) string {
	var causes []string
	for _, warning := range receipt.Warnings {
		causes = append(causes, cmp.Or(warning.Message, warning.Code))
	}
	return strings.TrimRight(fmt.Sprintf("%.400s", cmp.Or(strings.Join(causes, "; "), "no reason was given")), ".\n")
}

func lastEdit(paths ...string) time.Time {
	var last time.Time
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) && !ledger.Ahead(info.ModTime()) {
			last = info.ModTime()
		}
	}
	return last
}
