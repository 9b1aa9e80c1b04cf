package command

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

type manifestSummary struct {
	AdapterID      string               `json:"adapter_id"`
	AdapterVersion string               `json:"adapter_version"`
	DisplayName    string               `json:"display_name"`
	Conformance    contract.Conformance `json:"conformance"`
}

func newManifestCommand(*app) *cobra.Command {
	var wire *wireFlag
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the adapters",
		Example: "  lifeloop manifest list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var summaries []manifestSummary
			for _, adapter := range wire.Adapters() {
				m := adapter.Manifest
				summaries = append(summaries, manifestSummary{m.AdapterID, m.AdapterVersion, m.DisplayName, adapter.Conformance})
			}
			return printJSON(cmd, summaries)
		},
	}
	show := &cobra.Command{
		Use:       "show ID",
		Short:     "Print an adapter's manifest",
		Example:   "  lifeloop manifest show claude",
		Args:      cobra.ExactArgs(1),
		ValidArgs: registry.IDs(),
		RunE:      func(cmd *cobra.Command, args []string) error { return printManifest(cmd, wire.Wire, args[0], "") },
	}
	inspect := &cobra.Command{
		Use:     "inspect ID@VERSION",
		Short:   "Print a manifest, and fail unless it has at least that version",
		Example: "  lifeloop manifest inspect claude@0.1.0",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, version, _ := strings.Cut(args[0], "@")
			if version == "" {
				return usageError("%q has no version; give ID@VERSION, as `lifeloop manifest list` prints them", args[0])
			}
			return printManifest(cmd, wire.Wire, id, version)
		},
	}
	wire = addWireFlag("the wire `version` to print", list, show, inspect)
	return group("manifest", "Show what each harness can do", "  lifeloop manifest show codex", list, show, inspect)
}

func printManifest(cmd *cobra.Command, wire contract.Wire, id, version string) error {
	adapter, ok := wire.Adapter(id)
	if !ok {
		return screen.Unknown("adapter", id, registry.IDs())
	}
	if have := adapter.Manifest.AdapterVersion; version != "" && !adapter.Manifest.Accepts(version) {
		return fmt.Errorf("adapter %s is at version %s, not %q", id, have, version)
	}
	return printJSON(cmd, adapter.Manifest)
}
