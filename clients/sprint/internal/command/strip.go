package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newStripCommand(a *app) *cobra.Command {
	baseline := a.runsPredicates(&cobra.Command{
		Use:   "baseline COMPONENT...",
		Short: "Run the predicates with these components on",
		Args:  cobra.MinimumNArgs(1),
	}, machine.StripBaseline, func(s machine.State) (string, bool) {
		return fmt.Sprintf("Baseline: %s\n", s.Experiment.Baseline.Verdict()), true
	})
	stripped := a.runsPredicates(&cobra.Command{
		Use:   "run COMPONENT",
		Short: "Run the predicates with one component off, and classify it",
		Args:  cobra.MinimumNArgs(1), // the gateway says why more than one is refused
	}, machine.StripRun, func(s machine.State) (string, bool) { return experimentLine(s), true })

	var reason string
	decide := &cobra.Command{
		Use:       "decide remove|restore",
		Short:     "Keep your decision on the latest run",
		ValidArgs: []string{string(machine.DecideRemove), string(machine.DecideRestore)},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: a.act(func(c *console, args []string) error {
			if err := c.do(machine.Op{Kind: machine.StripDecide, Decision: machine.Decision(args[0]), Text: reason}); err != nil {
				return err
			}
			return a.print(experimentLine(c.state))
		}),
	}
	decide.Flags().StringVar(&reason, "reason", "", "why you decide so")
	_ = decide.MarkFlagRequired("reason") // the flag exists

	return newParentCommand(&cobra.Command{
		Use:   "strip",
		Short: "Find out whether a component of your setup earns its place",
		Long: `Compare the predicates' results with and without one component, such as a
planning prompt. You turn it off; the predicates find its name in
LIFELOOP_SPRINT_OFF. A live run and any safety component are refused.`,
		Example: `  lifeloop-sprint strip baseline planner style-prompt
  lifeloop-sprint strip run planner
  lifeloop-sprint strip decide remove --reason 'no predicate needs it'`,
	}, baseline, stripped, decide)
}

func experimentLine(s machine.State) string {
	return clientkit.Printable(report.Experiment(s.Experiment)) + "\n"
}
