package check

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// One cause can have hundreds of effects, which would bury the other checks.
const (
	maxFindingsShown = 8
	maxLinesShown    = 6
)

// Print writes a table of the results, and then their findings.
func Print(w io.Writer, results []Result) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "GATE\tCHECK\tRESULT\tDETAIL")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.Gate, r.Check, r.Status, r.Detail)
	}
	table.Flush()
	PrintFindings(w, results)
}

// PrintFindings writes the findings under their checks. A cause that leaves
// several checks inconclusive is written once.
func PrintFindings(w io.Writer, results []Result) {
	causes := map[string]bool{}
	for _, r := range results {
		if len(r.Findings) == 0 || r.Status == Inconclusive && causes[r.Findings[0].Problem] {
			continue
		}
		causes[r.Findings[0].Problem] = true
		fmt.Fprintf(w, "\n%s %s: %s\n", r.Status, r.Gate, r.Check)
		shown := r.Findings[:min(len(r.Findings), maxFindingsShown)]
		for i, f := range shown {
			lines := strings.Split(f.Problem, "\n")
			if len(lines) > maxLinesShown {
				lines = append(lines[:maxLinesShown], "...")
			}
			fmt.Fprintf(w, "  %s: %s\n", f.Subject, strings.Join(lines, "\n      "))
			if i == len(shown)-1 || shown[i+1].Remedy != f.Remedy || shown[i+1].Next != f.Next {
				fmt.Fprintf(w, "    Remedy: %s.\n    Next: %s\n", f.Remedy, f.Next)
			}
		}
		if more := len(r.Findings) - len(shown); more > 0 {
			fmt.Fprintf(w, "  and %d more; --json lists them all\n", more)
		}
	}
}
