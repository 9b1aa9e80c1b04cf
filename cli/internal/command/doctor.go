package command

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/doctor"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

func newDoctorCommand(app *app) *cobra.Command {
	var hosts []string
	var asJSON bool
	var shell shellFlag
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that each installed profile works, and say how to mend it",
		Long: `Doctor finds each profile that is installed for this folder, in project and user
settings, and keeps four states apart:

  configured  the entries, the profile and the programs are sound
  trusted     the harness, started here, would run the entries
  fired       the harness has called the hook in a real session
  transcript  the harness's own transcript holds the latest delivery

Run it where you start the harness. It changes nothing, and exits 1 if something
is broken.`,
		Example: "  lifeloop doctor\n  lifeloop doctor --host codex --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts := doctor.Options{Now: time.Now()}
			var err error
			if len(hosts) == 0 {
				hosts = registry.IDs()
			}
			if opts.Hosts, err = lookupHosts(hosts); err != nil {
				return err
			}
			if opts.Place, err = currentPlace(); err != nil {
				return err
			}
			opts.Place.PowerShell = shell.isPowerShell()
			if opts.StateDir, err = app.stateDir(); err != nil {
				return err
			}
			report := doctor.Examine(cmd.Context(), opts)
			if out := cmd.OutOrStdout(); asJSON {
				err = printJSON(cmd, report)
			} else {
				_, err = fmt.Fprint(out, report.Text(screen.PaletteFor(out), opts.Now))
			}
			if err == nil && !report.OK {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&hosts, "host", nil, "check only this `harness`; may be repeated")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	shell.register(cmd, "`shell` to check entries and write fixes for")
	completeHost(cmd)
	return cmd
}

// lookupHosts returns each harness that a repeated --host flag names, once.
func lookupHosts(ids []string) ([]registry.Host, error) {
	var hosts []registry.Host
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		host, err := lookupHost(id)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}
