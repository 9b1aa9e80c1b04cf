package command

import (
	"bufio"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newStatusCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show where the sprint stands, and what comes next",
		Args:  cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			status := report.StatusOf(c.state)
			if asJSON {
				return a.printJSON(status)
			}
			risk, err := report.AfterWriteRisk(c.Gateway, c.state)
			if err != nil {
				return err
			}
			if risk != "" {
				risk = clientkit.Printable(risk) + "\n"
			}
			return a.print(status.Text() + risk)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newReportCommand(a *app) *cobra.Command {
	var asJSON bool
	var sprint int
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Give the account of a sprint",
		Long: `Print the packet's version, the revalidation, experiments, root verification,
settlement, remaining risks and metrics, all derived from the log.`,
		Example: "  lifeloop-sprint report\n  lifeloop-sprint report --sprint 1 --json",
		Args:    cobra.NoArgs,
		RunE:    a.act(func(c *console, _ []string) error { return a.printReport(c, sprint, asJSON) }),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().IntVar(&sprint, "sprint", 0, "the sprint's `number` (default the latest)")
	return cmd
}

func (a *app) printReport(c *console, sprint int, asJSON bool) error {
	account, err := report.Build(c.Gateway, sprint)
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(account)
	}
	return a.print(account.Text())
}

func newLogCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "log",
		Short:   "Print every committed operation, as JSON lines",
		Example: "  lifeloop-sprint log | jq -r .op.kind",
		Args:    cobra.NoArgs,
		RunE: a.act(func(c *console, _ []string) error {
			out := bufio.NewWriter(a.out)
			defer out.Flush()
			for record, err := range c.Store.Records() {
				if err != nil {
					return err
				}
				_, _ = out.WriteString(clientkit.PrintableJSON(string(record.Line()))) // Flush reports a failure
			}
			return out.Flush()
		}),
	}
}
