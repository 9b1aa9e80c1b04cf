package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

const findingIndent = "    "

// Text lays out the report for people.
func (r *Report) Text(palette screen.Palette, now time.Time) string {
	var out strings.Builder
	for _, section := range r.Harnesses {
		out.WriteString(palette.Bold(screen.Line(strings.TrimSpace(section.ID+" "+section.Version))) + "\n")
		writeFindings(&out, palette, "  ", section.Findings)
		for _, install := range section.Installs {
			out.WriteString(screen.Wrap("  ", fmt.Sprintf("%s, %s scope, in %s", install.ClientID, install.Scope, install.label)))
			out.WriteString(findingIndent + install.states(palette, now) + "\n")
			writeFindings(&out, palette, findingIndent, install.Findings)
		}
		out.WriteString("\n")
	}
	if len(r.Findings) > 0 {
		writeFindings(&out, palette, "", r.Findings)
		out.WriteString("\n")
	}
	all := r.all()
	warnings := len(slices.DeleteFunc(slices.Clone(all), func(f harness.Finding) bool { return f.Severity == harness.Broken }))
	switch {
	case len(all) == 0:
		out.WriteString(palette.Good("All is well.") + "\n")
	case r.OK:
		out.WriteString("Nothing is broken; " + screen.Count(warnings, "warning") + ".\n")
	default:
		out.WriteString(palette.Bad(fmt.Sprintf("%d broken", len(all)-warnings)) + ", " + screen.Count(warnings, "warning") + ".\n")
	}
	return out.String()
}

func (in Install) states(palette screen.Palette, now time.Time) string {
	answer := func(yes bool) string {
		if yes {
			return palette.Good("yes")
		}
		return palette.Bad("NO")
	}
	fired, transcript := palette.Warn("never"), palette.Dim("nothing yet")
	if in.SeenFiring {
		fired = palette.Good(ago(now, time.Unix(int64(in.LastFiredEpochS), 0)))
	}
	if in.Confirmed {
		transcript = palette.Good(string(in.Verdict))
	} else if in.Verdict != "" {
		transcript = palette.Warn(string(in.Verdict))
	}
	return fmt.Sprintf("configured: %s  trusted: %s  fired: %s  transcript: %s", answer(in.Configured), answer(in.Trusted), fired, transcript)
}

func writeFindings(out *strings.Builder, palette screen.Palette, indent string, findings []harness.Finding) {
	for _, finding := range findings {
		paint := palette.Warn
		if finding.Severity == harness.Broken {
			paint = palette.Bad
		}
		fmt.Fprintf(out, "%s%s %s\n", indent, paint(string(finding.Severity)), palette.Dim(finding.Code))
		out.WriteString(preview.Describe(indent+"  ", finding))
	}
}

func ago(now, then time.Time) string {
	switch age := now.Sub(then); {
	case ledger.Ahead(then):
		return "at a future time"
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return screen.Count(int(age/time.Hour), "hour") + " ago"
	default:
		return screen.Count(int(age/(24*time.Hour)), "day") + " ago"
	}
}
