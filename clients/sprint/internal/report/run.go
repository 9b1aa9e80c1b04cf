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
func RunText(g *gateway.Gateway, s machine.State, run machine.Run) string {
	var out table
	for i, result := range run.Results {
		name, printed := result.Predicate, true
		if p := s.Frozen.Packet; p.Short() && run.Packet == s.Frozen.Digest {
			name, printed = label(p.Predicates[i]), p.Predicates[i].Diff == ""
		}
		out.row(string(result.Verdict), name+": "+result.Detail)
		if result.Verdict == machine.Pass || result.Evidence == "" || !printed {
			continue
		}
		path := g.EvidencePath(s.Sprint, result.Evidence)
		lines := tail(path, tailLines)
		for _, line := range lines {
			fmt.Fprintf(&out, "  | %.200s\n", line)
		}
		if len(lines) > 0 {
			fmt.Fprintf(&out, "  %s\n", clientkit.PrintableLine(path))
		}
	}
	if len(run.Disturbed) > 0 {
		out.row("Disturbed", "these changed during the run; if they are build output, have git ignore them, and `git rm --cached` any that it tracks: "+strings.Join(run.Disturbed, ", "))
	}
	return out.String()
}

// tail returns the last lines of kept output, redacted and safe for a terminal.
func tail(path string, count int) []string {
	output, _ := os.ReadFile(path) // the result stands without it
	if len(output) == 0 {
		return nil
	}
	text := clientkit.WithoutColors(string(output[max(0, len(output)-64<<10):]))
	lines := strings.Split(strings.TrimSpace(clientkit.Redact(text)), "\n")
	lines = lines[max(0, len(lines)-count):]
	for i, line := range lines {
		lines[i] = clientkit.Printable(strings.TrimSuffix(line, "\r"))
	}
	return lines
}
