package command

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/evidence"
	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A probeReport has Claims from the probe's own client, or Steps from a user's.
type probeReport struct {
	AdapterID      string             `json:"adapter_id"`
	HarnessVersion string             `json:"harness_version"`
	ClientID       string             `json:"client_id,omitempty"`
	Passed         bool               `json:"passed"`
	Checks         []evidence.Finding `json:"checks"`
	Claims         []evidence.Finding `json:"claims,omitempty"`
	Steps          []probe.TrialStep  `json:"steps,omitempty"`
	Recorded       string             `json:"recorded,omitempty"`
}

// showProgress keeps one line up to date on a terminal, and elsewhere prints a
// line for each step.
func showProgress(w io.Writer, host string) (step func(string), end func()) {
	if !screen.IsTerminal(w) {
		return func(name string) { fmt.Fprintf(w, "probing %s: %s\n", host, name) }, func() {}
	}
	return func(name string) { fmt.Fprintf(w, "%sprobing %s: %s", screen.ClearLine, host, name) }, func() { fmt.Fprint(w, screen.ClearLine) }
}

func (r *probeReport) text(palette screen.Palette) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n", palette.Bold(r.AdapterID+" "+r.HarnessVersion))
	if r.ClientID != "" {
		writeTrial(&out, r.Steps, palette)
	}
	out.WriteString("\nChecks\n")
	for _, check := range r.Checks {
		writeFinding(&out, check, palette)
	}
	if len(r.Claims) > 0 {
		out.WriteString("\nClaims of the manifest\n")
	}
	var unprobed []string
	for _, claim := range r.Claims {
		if claim.Verdict == evidence.NotProbed {
			unprobed = append(unprobed, claim.Name)
		} else {
			writeFinding(&out, claim, palette)
		}
	}
	if len(unprobed) > 0 {
		out.WriteString("\n" + screen.Wrap("", "Not probed, since they rest on Lifeloop alone or on steps that were left out: "+strings.Join(unprobed, ", ")+"."))
	}
	counts := map[evidence.Verdict]int{}
	for _, finding := range slices.Concat(r.Checks, r.Claims) {
		counts[finding.Verdict]++
	}
	fmt.Fprintf(&out, "\n%d passed, %d failed", counts[evidence.Pass], counts[evidence.Fail])
	if counts[evidence.Known] > 0 {
		fmt.Fprintf(&out, ", %d known", counts[evidence.Known])
	}
	out.WriteString(".\n")
	if r.Recorded != "" {
		fmt.Fprintf(&out, "Recorded %s\n", screen.Line(r.Recorded))
	}
	return out.String()
}

func writeFinding(out *strings.Builder, finding evidence.Finding, palette screen.Palette) {
	detail := finding.Detail
	switch {
	case finding.Seen != finding.Claimed && finding.Seen != "":
		detail = fmt.Sprintf("claims %s, saw %s: %s", finding.Claimed, finding.Seen, detail)
	case finding.Seen != "":
		detail = fmt.Sprintf("%s: %s", finding.Seen, detail)
	}
	paint := map[evidence.Verdict]func(string) string{evidence.Pass: palette.Good, evidence.Known: palette.Warn, evidence.Fail: palette.Bad}
	verdict := strings.ToUpper(string(finding.Verdict))
	line := screen.Wrap(fmt.Sprintf("  %-5s %-37s ", verdict, finding.Name), detail)
	out.WriteString(strings.Replace(line, verdict, paint[finding.Verdict](verdict), 1))
}

// writeTrial shows a body in full once, and by its size after that.
func writeTrial(out *strings.Builder, steps []probe.TrialStep, palette screen.Palette) {
	const shownLines = 12
	shown := map[string]bool{}
	for _, step := range steps {
		fmt.Fprintf(out, "\nStep %s\n", step.Name)
		for _, receipt := range step.Receipts {
			if receipt.Status != contract.StatusObserved {
				status := strings.TrimSuffix(string(receipt.Status)+": "+evidence.Warnings(&receipt), ": ")
				out.WriteString(screen.Wrap(fmt.Sprintf("  %-26s", receipt.Event), status))
			}
		}
		for _, payload := range step.Payloads {
			body := payload.Body + payload.BodyRef
			out.WriteString(screen.Wrap(fmt.Sprintf("  %-26s", "in the model request"), fmt.Sprintf("%s, %d bytes", payload.ID, len(body))))
			if shown[body] {
				continue
			}
			shown[body] = true
			lines := strings.Split(strings.TrimRight(body, "\n"), "\n")
			for _, line := range lines[:min(len(lines), shownLines)] {
				fmt.Fprintf(out, "    | %.500s\n", screen.Text(strings.TrimSuffix(line, "\r")))
			}
			if more := len(lines) - shownLines; more > 0 {
				fmt.Fprintf(out, "    %s\n", palette.Dim(fmt.Sprintf("and %d more lines; --json gives all", more)))
			}
		}
	}
}
