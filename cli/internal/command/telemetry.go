package command

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func newTelemetryCommand(*app) *cobra.Command {
	const example = "  lifeloop telemetry snapshot --host claude --transcript session.jsonl"
	var hostID, path string
	snapshot := &cobra.Command{
		Use:   "snapshot --host HOST --transcript FILE",
		Short: "Print how full a session's context is",
		Long: `Snapshot reads the end of a harness's transcript and prints a pressure
observation: the tokens in the context now, the window and the percentage.
A figure that is not known to be right is left out, with a note on stderr.`,
		Example: example,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, err := lookupHost(hostID)
			if err != nil {
				return err
			}
			adapter := host.Adapter()
			registered, _ := contract.LookupAdapter(host.ID) // every host has a manifest
			if adapter.Read == nil {
				return usageError("%s has no transcript to read; it gives its figures to the hook, and clients get them as metadata.pressure",
					registered.Manifest.DisplayName)
			}
			reading, err := native.Snapshot(adapter, path)
			if err != nil {
				return err
			}
			usage := reading.Usage
			switch {
			case reading.Fault != nil:
				cmd.PrintErrf("lifeloop: %s is in a form that this Lifeloop does not understand: %s\n", screen.Line(path), screen.Line(reading.Fault.Error()))
			case usage == nil:
				cmd.PrintErrf("lifeloop: no current token count from %s at the end of %s\n", registered.Manifest.DisplayName, screen.Line(path))
			case usage.Window == 0:
				cmd.PrintErrf("lifeloop: the context window of model %.128q is not known\n", usage.Model)
			}
			return printJSON(cmd, usage.Observation(&registered.Manifest, time.Now()))
		},
	}
	snapshot.Flags().StringVar(&hostID, "host", "", "`id` of the harness that wrote the transcript")
	snapshot.Flags().StringVar(&path, "transcript", "", "the session's transcript `file`")
	requireFlags(snapshot, "host", "transcript")
	completeHost(snapshot)
	return group("telemetry", "Read context use from a transcript", example, snapshot)
}
