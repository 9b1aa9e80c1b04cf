package report

import (
	"fmt"
	"os"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const tailLines = 8

// RunText lists a run's results, with the end of the output of each predicate
// that did not pass.
func RunText(g *gateway.Gateway, sprint int, run machine.Run) string {
	var out table
	for _, result := range run.Results {
		out.row(string(result.Verdict), result.Predicate+": "+result.Detail)
		if result.Verdict == machine.Pass || result.Evidence == "" {
			continue
		}
		path := g.EvidencePath(sprint, result.Evidence)
		output, _ := os.ReadFile(path) // the path below is all there is to say otherwise
		if len(output) == 0 {
			continue
		}
		lines := strings.Split(strings.TrimSpace(clientkit.Redact(string(output[max(0, len(output)-64<<10):]))), "\n")
		for _, line := range lines[max(0, len(lines)-tailLines):] {
			fmt.Fprintf(&out, "  | %.200s\n", clientkit.Printable(strings.TrimSuffix(line, "\r")))
		}
		fmt.Fprintf(&out, "  %s\n", clientkit.Printable(path))
	}
	if len(run.Disturbed) > 0 {
		out.row("Disturbed", "these changed during the run; have git ignore them if they are build output: "+strings.Join(run.Disturbed, ", "))
	}
	return out.String()
}
