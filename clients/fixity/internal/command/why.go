package command

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "why ID",
		Short:             "Show where a signal came from, and whether agents are told it",
		Example:           "  lifeloop-fixity why fx-3f9a01c2d4",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeID,
	}
	return inProject(cmd, func(dir string, args []string) error {
		store, err := memory.Open(dir)
		if err != nil {
			return err
		}
		signal, err := store.Require(fullID(args[0]))
		if err != nil {
			return err
		}
		_, err = io.WriteString(cmd.OutOrStdout(), clientkit.Printable(explain(signal, store.Top())))
		return err
	})
}

func explain(signal memory.Signal, top []memory.Signal) string {
	minute := func(at int64) string { return time.Unix(at, 0).Format("2006-01-02 15:04") }
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s\n%s\n\n", signal.ID, signal.Kind, signal.Text)
	if signal.Fix != "" {
		fmt.Fprintf(&out, "Fix:    %s\n", signal.Fix)
	}
	fmt.Fprintf(&out, "Times:  %d, first %s, last %s\n", signal.Count, minute(signal.First), minute(signal.Last))
	fmt.Fprintf(&out, "Told:   %s\n\nLatest occurrences:\n", standing(signal, top))
	for _, seen := range signal.Recent {
		fmt.Fprintf(&out, "  %s  %s %s", minute(seen.At), seen.Harness, seen.Source)
		if seen.Session != "" {
			fmt.Fprintf(&out, ", session %s", seen.Session)
		}
		fmt.Fprintf(&out, "\n    %s\n", seen.Text)
	}
	return out.String()
}

func standing(signal memory.Signal, top []memory.Signal) string {
	switch {
	case signal.Kind == memory.Reference:
		return "no, a reference is only noted"
	case !signal.Useful():
		return "no, an error is told only with its fix"
	case signal.Candidate:
		return "not until you run `lifeloop-fixity confirm " + signal.ID + "`"
	case !signal.Recurs():
		return fmt.Sprintf("not until it has come up %d times", memory.Threshold)
	case signal.Stale(time.Now()):
		return "no, it has not come up lately"
	case !slices.ContainsFunc(top, func(s memory.Signal) bool { return s.ID == signal.ID }):
		return "no, others rank higher"
	default:
		return "yes, as the budget allows"
	}
}
