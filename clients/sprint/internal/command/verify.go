package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
)

func newVerifyCommand(a *app) *cobra.Command {
	return a.runsPredicates(&cobra.Command{
		Use:   "verify",
		Short: "Run the predicates on the reported diff",
		Long: `Run the packet's predicates as the root, and keep their output. Exit 1 unless
all pass. A FAIL stands for its dispatch: the way on is a repair.`,
		Example: "  lifeloop-sprint verify\n  lifeloop-sprint verify --pass looks-right=/tmp/screenshot.png",
		Args:    cobra.NoArgs,
	}, machine.Verify, func(s machine.State) (string, bool) {
		verdict := s.Outbox.Verification.Verdict()
		return fmt.Sprintf("Verification of %s: %s\nNext: %s\n", s.Outbox.ID, verdict, report.Next(s)), verdict == machine.Pass
	})
}

func newRevalidateCommand(a *app) *cobra.Command {
	return a.runsPredicates(&cobra.Command{
		Use:   "revalidate",
		Short: "Run the last accepted sprint's predicates again",
		Long: `Run the last accepted packet's predicates on the work tree as it is now. The
outcome is STILL_GREEN, REOPENED (new work stops until a repair) or
INCONCLUSIVE. Exit 1 unless it is STILL_GREEN.`,
		Example: "  lifeloop-sprint revalidate && lifeloop-sprint freeze next.toml",
		Args:    cobra.NoArgs,
	}, machine.Revalidate, func(s machine.State) (string, bool) {
		r := s.Revalidation
		text := fmt.Sprintf("%s: %s\n", r.PacketID, r.Outcome)
		if r.Outcome == machine.Reopened {
			repair := s.Project.LastAccepted.Repair(s.Project.Reopened)
			text += fmt.Sprintf("New work stops. Proposed repair: %s (turns: %d, tokens: %d).\n%s\n",
				repair.ID, repair.Budget.Turns, repair.Budget.Tokens, "`lifeloop-sprint init --repair FILE` writes its packet.")
		}
		return text, r.Outcome == machine.StillGreen
	})
}

// runsPredicates completes a command for an operation that runs predicates. Its
// arguments are the components; conclude words the result and says if it is good.
func (a *app) runsPredicates(cmd *cobra.Command, kind machine.Kind, conclude func(machine.State) (string, bool)) *cobra.Command {
	manual := map[string]gateway.Observation{}
	observed := func(verdict machine.Verdict) func(string) error {
		return func(value string) error {
			id, file, ok := strings.Cut(value, "=")
			if _, repeated := manual[id]; !ok || repeated {
				return errors.New("give ID=FILE, once for each manual predicate")
			}
			manual[id] = gateway.Observation{Verdict: verdict, File: file}
			return nil
		}
	}
	cmd.Flags().Func("pass", "a manual predicate that held, and its evidence: `ID=FILE`", observed(machine.Pass))
	cmd.Flags().Func("fail", "a manual predicate that did not hold: `ID=FILE`", observed(machine.Fail))
	cmd.RunE = a.act(func(c *console, args []string) error {
		if err := c.request(gateway.Request{Op: machine.Op{Kind: kind, Components: args}, Manual: manual}); err != nil {
			return err
		}
		conclusion, good := conclude(c.state)
		err := a.print(report.RunText(c.Gateway, c.state, c.state.RunOf(kind)) + conclusion)
		if err == nil && !good {
			return errReported
		}
		return err
	})
	return cmd
}
