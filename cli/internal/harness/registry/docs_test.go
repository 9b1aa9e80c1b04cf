package registry

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/evidence"
	"github.com/lifeloop-dev/lifeloop/contract"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the pages on harnesses")

const (
	repo           = "../../../.."
	beginGenerated = "<!-- begin generated -->\n"
	endGenerated   = "<!-- end generated -->\n"
)

// newestAdapters returns each host's adapter, with the claims of every wire version.
func newestAdapters(t *testing.T) (contract.Wire, []contract.Adapter) {
	wires := contract.Wire("").Values()
	wire := wires[len(wires)-1]
	adapters := wire.Adapters()
	require.Len(t, adapters, len(hosts))
	for i, adapter := range adapters {
		require.Equal(t, hosts[i].ID, adapter.Manifest.AdapterID)
	}
	return wire, adapters
}

func TestSupportTableIsCurrent(t *testing.T) {
	table := row("Harness", "Compaction", "Pressure", "Tools", "Attention", "Directives", "Cap") + strings.Repeat("|---", 7) + "|\n"
	wire, adapters := newestAdapters(t)
	for i, adapter := range adapters {
		m, limit := &adapter.Manifest, hosts[i].Adapter().Limit
		table += row(fmt.Sprintf("[%s](harnesses/%s.md)", m.DisplayName, m.AdapterID),
			works(support(m, "context.compacted")), works(m.ContextPressure.Support),
			works(support(m, "tool.calling"), support(m, "tool.called"), m.Placement[contract.ManifestToolResult].Support),
			works(support(m, "attention.needed")), directives(wire, m), fmt.Sprintf("%d %s", limit.Max, limit.Unit))
	}
	assertGenerated(t, "docs/harnesses.md", table)
}

func TestFrontPageTableIsCurrent(t *testing.T) {
	table := row("Harness", "`--host`", "Tested version", "Add context", "Deny a tool call", "Continue a turn") + strings.Repeat("|---", 6) + "|\n"
	_, adapters := newestAdapters(t)
	for _, adapter := range adapters {
		m := &adapter.Manifest
		table += row(fmt.Sprintf("[%s](docs/harnesses/%s.md)", m.DisplayName, m.AdapterID), code(m.AdapterID), provedOn(m), takesContext(m),
			works(support(m, "directives.deny")), works(support(m, "directives.continue")))
	}
	assertGenerated(t, "README.md", table)
}

func provedOn(m *contract.AdapterManifest) string {
	if versions := evidence.Versions(m.AdapterID); len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return "no run"
}

// takesContext sums up delivery at a session's start and at a prompt.
func takesContext(m *contract.AdapterManifest) string {
	atPrompt := m.Placement[contract.ManifestPreFrameTrailing].Support
	if atPrompt == contract.SupportUnavailable {
		atPrompt = m.Placement[contract.ManifestPreFrameLeading].Support
	}
	return works(m.Placement[contract.ManifestPreSession].Support, atPrompt)
}

func TestEachPageIsCurrent(t *testing.T) {
	_, adapters := newestAdapters(t)
	for _, adapter := range adapters {
		m := &adapter.Manifest
		line := fmt.Sprintf("The [manifest](../harnesses.md#claims) is %s. Recorded versions: %s.\n",
			code(adapter.Conformance), listed(evidence.Versions(m.AdapterID)))
		assertGenerated(t, filepath.Join("docs", "harnesses", m.AdapterID+".md"), line)
	}
}

// assertGenerated compares the part of a page between the markers. A page with
// none gets that part at its end.
func assertGenerated(t *testing.T, name, generated string) {
	t.Helper()
	path := filepath.Join(repo, name)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(page), beginGenerated)
	_, after, _ := strings.Cut(rest, endGenerated)
	want := strings.TrimRight(before, "\n") + "\n\n" + beginGenerated + generated + endGenerated + after
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o600))
		return
	}
	assert.Equal(t, want, string(page), "run: go test ./cli/internal/harness/registry -update")
}

func support(m *contract.AdapterManifest, capability string) contract.Support {
	return m.Support(capability, m.IntegrationModes[0])
}

// works sums up the claims that one job needs.
func works(claims ...contract.Support) string {
	switch {
	case !slices.ContainsFunc(claims, func(s contract.Support) bool { return s != contract.SupportUnavailable }):
		return "no"
	case slices.ContainsFunc(claims, func(s contract.Support) bool { return s != contract.SupportNative && s != contract.SupportSynthesized }):
		return "partly"
	}
	return "yes"
}

func directives(wire contract.Wire, m *contract.AdapterManifest) string {
	var words []string
	for _, action := range wire.Actions() {
		switch works(support(m, "directives."+string(action))) {
		case "yes":
			words = append(words, code(action))
		case "partly":
			words = append(words, "("+code(action)+")")
		}
	}
	return listed(words)
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func code[T ~string](name T) string { return "`" + string(name) + "`" }

func listed(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return strings.Join(items, ", ")
}
